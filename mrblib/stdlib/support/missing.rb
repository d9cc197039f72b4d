module Vprov
  # Libraries that Vagrantfiles often require and seldom use. The `require` succeeds, and a use is an error.
  module Missing
    # The error is no StandardError, so that a bare `rescue` cannot turn it into another configuration.
    def self.report(name)
      raise NotImplementedError,
            "vprov's Ruby does not have #{name}. Run a program for this instead, with `system` or backticks."
    end

    # For a module that has only some of its constants.
    module Constants
      def const_missing(name) = Missing.report("#{self}::#{name}")
    end

    def self.define(name)
      stub = Object.const_set(name, Module.new).extend(Constants)
      stub.define_singleton_method(:method_missing) { |method, *| Missing.report("#{name}.#{method}") }
    end
  end
end
