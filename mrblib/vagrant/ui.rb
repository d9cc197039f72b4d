module Vagrant
  # What a Vagrantfile prints and asks with.
  module UI
    class Interface
      LEVELS = %i[detail info output success warn error].freeze

      attr_accessor :opts

      def initialize(*)
        @opts = {}
      end

      LEVELS.each { |level| define_method(level) { |text = "", options = {}| say(level, text, options) } }

      def say(_level, _message, _options = {}) = nil
      def machine(*) = nil
      def clear_line = nil
      def report_progress(*) = nil
      def color? = false

      def ask(question, _options = {})
        raise Vprov::Error.new("the file asks #{question.to_s.strip.inspect}, and there is no terminal",
                               hint: "Run vprov in a terminal, or let the file read the answer from ENV.")
      end
    end

    class Silent < Interface; end

    class Basic < Interface
      def say(level, message, options = {})
        stream = level == :error ? $stderr : $stdout
        options.fetch(:new_line, true) ? stream.puts(message) : stream.print(message)
      end

      def ask(question, options = {})
        return super unless $stdin.tty?

        say(:info, question, { new_line: false })
        answer = Vprov.without_time_limit { options.fetch(:echo, true) ? $stdin.gets : hidden_answer }
        answer.to_s.chomp
      end

      private

      def hidden_answer
        require "io/console"
        $stdin.noecho(&:gets).tap { $stdout.puts }
      end
    end

    class Colored < Basic; end

    class Prefixed < Interface
      def initialize(ui, prefix)
        super()
        @ui = ui
        @prefix = prefix
      end

      def say(level, message, options = {}) = @ui.say(level, prefixed(level, message, options), options)
      def ask(question, options = {}) = @ui.ask(prefixed(:detail, question, options), options)

      private

      def prefixed(level, message, options)
        return message unless options.fetch(:prefix, true)

        message.to_s.lines.map { |line| "#{level == :detail ? "   " : "==>"} #{@prefix}: #{line}" }.join
      end
    end
  end
end
