# The exception classes that mruby lacks.

class LoadError < ScriptError
  attr_accessor :path
end

class SignalException < Exception; end # rubocop:disable Lint/InheritException
class Interrupt < SignalException; end

class SystemExit < Exception # rubocop:disable Lint/InheritException
  attr_reader :status

  def initialize(status = 0, message = "exit")
    return initialize(0, status) if status.is_a?(String)

    super(message)
    @status = { true => 0, false => 1 }.fetch(status, status)
  end

  def success? = status == 0
end
