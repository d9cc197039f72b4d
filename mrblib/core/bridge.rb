module Vprov
  # The functions that C++ has offered through Interpreter::define.
  module Host; end

  # Ruby's end of the Interpreter class.
  module Bridge
    class << self
      def call(receiver, method, arguments)
        constant(receiver).__send__(method, *arguments)
      end

      def define(name, index)
        Host.define_singleton_method(name) do |*arguments|
          Vprov.without_time_limit { Native.call_host(index, arguments) }
        end
        nil
      end

      def constant(path)
        path.split("::").inject(Object) { |scope, name| scope.const_get(name) }
      end
    end
  end

  # Stops the clock while Ruby waits for a person, or for vprov itself.
  def self.without_time_limit
    left = Native.seconds_left
    Native.allow_seconds(Float::INFINITY)
    yield
  ensure
    Native.allow_seconds(left)
  end
end

module Vprov
  # Runs a file as the `ruby` command does.
  module Program
    # Returns the exit status.
    def self.run(path, arguments)
      Object.const_defined?(:ARGV) ? ARGV.replace(arguments) : Object.const_set(:ARGV, arguments)
      load path
      0
    rescue SystemExit => e
      e.status
    end
  end
end
