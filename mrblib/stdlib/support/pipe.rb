module Vprov
  # What IO.popen returns: a child's output to read, its input to write, or both.
  class Pipe < IO
    attr_reader :pid

    def self.start(arguments)
      arguments = arguments.dup
      variables = arguments.first.is_a?(Hash) ? [arguments.shift] : []
      options = arguments.last.is_a?(Hash) ? arguments.pop : {}
      line, mode = arguments
      command = Command.new(variables + (line.is_a?(Array) ? without_shell(line) : [line]))
      command.options.merge!(options.except(:mode, :encoding, :external_encoding))
      new(command, mode || options[:mode] || "r")
    end

    def self.without_shell(words)
      first = words.index { |word| !word.is_a?(Hash) }
      words.dup.tap { |copy| copy[first] = [words[first]] * 2 unless words[first].is_a?(Array) }
    end

    def initialize(command, mode)
      super(nil, mode)
      output, childs_output = IO.pipe if @readable
      childs_input, @input = IO.pipe if @writable
      @fileno = (output || @input).fileno
      @pid = command.start({ in: childs_input, out: childs_output }.compact)
    ensure
      [childs_input, childs_output, *(@pid ? [] : [output, @input])].compact.each(&:close)
    end

    def close_write
      return close unless @readable

      @writable = @input&.close
    end

    def close
      return if closed?

      close_write if @readable
      super
      Command.finish(pid)
      nil
    end

    private

    def raw_write(text) = @input.write(text)
  end
end
