module Vagrant
  module Errors
    # Files raise it with a message, and plugins derive their own errors from it.
    class VagrantError < StandardError
      class << self
        def error_message(text) = define_method(:error_message) { text }
        def error_namespace(name) = define_method(:error_namespace) { name }

        def error_key(key, namespace = nil)
          define_method(:error_key) { key }
          error_namespace(namespace) if namespace
        end
      end

      attr_accessor :extra_data

      def initialize(*details)
        @extra_data = details.last.is_a?(Hash) ? details.pop : {}
        super(details.first&.to_s || error_message || default_message)
      end

      def error_message = nil
      def error_key = nil
      def error_namespace = "vagrant.errors"
      def status_code = 1

      private

      def default_message
        title = error_key ? error_key.to_s.tr("_", " ") : self.class.to_s
        [title, *@extra_data.map { |key, value| "#{key}: #{value}" }].join("\n  ")
      end
    end

    # Vagrant has hundreds of these, and a file may raise or rescue any of them.
    def self.const_missing(name) = const_set(name, Class.new(VagrantError))
  end
end
