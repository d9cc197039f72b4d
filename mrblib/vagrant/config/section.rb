module Vagrant
  module Config
    # The base of vprov's own config classes. They declare their settings, and remember the line of each.
    class Section < Plugin::V2::Config
      class << self
        def defaults = (@defaults ||= self == Section ? {} : superclass.defaults.dup)

        # As in Vagrant, a setting reads as UNSET_VALUE until it is set, and as its default once finalized.
        def settings(names, with_defaults = {})
          names.each { |name| setting(name, nil) }
          with_defaults.each { |name, default| setting(name, default) }
        end

        # Lists and hashes that a file may add to without assigning them first.
        def collections(empty_values)
          settings([], empty_values)
          empty_values.each { |name, empty| define_method(name) { __lend(name, empty) } }
        end

        private

        def setting(name, default)
          defaults[name] = default
          define_method(name) { @__record.values.fetch(name, @__finalized ? default : UNSET_VALUE) }
          define_method(:"#{name}=") { |value| @__record.set(name, value) }
        end
      end

      UNSET_VALUE = Plugin::V2::Config::UNSET_VALUE

      def initialize
        super
        @__record = Record.new(Vprov.location)
      end

      def initialize_copy(original)
        @__record = original.__settings.dup
        @__lent = nil
      end

      def merge(other) = dup.tap { |result| result.__absorb(other) }

      def finalize!
        @__finalized = true
      end

      # A collection that was only looked at is no setting.
      def __settings
        values = @__record.values
        @__lent&.each { |name, lent| values.delete(name) if lent.empty? && values[name].equal?(lent) }
        @__record
      end

      # For a provisioner: the program that it runs on the workstation.
      def __host_program = nil

      def __absorb(other) = @__record.merge!(other.__settings)
      def __known_names = self.class.defaults.keys

      def __unknown_names
        known = self.class.defaults
        @__record.names.select { |name| !known.key?(name) }
      end

      private

      def __lend(name, empty)
        @__record.values.fetch(name) { (@__lent ||= {})[name] = @__record.set(name, empty.dup) }
      end

      # Joins what two blocks said to a collection, where the later would otherwise replace the earlier.
      def __combining(other, names)
        earlier = names.to_h { |name| [name, @__record[name]] }
        yield
        earlier.each do |name, old|
          new = other.__settings[name]
          next unless old.is_a?(Enumerable) && old.instance_of?(new.class)

          @__record.values[name] = old.is_a?(Hash) ? old.merge(new) : old | new
        end
      end
    end

    # Takes any setting and any call: another provider's block, or a plugin that vprov lacks.
    class OpenSection < Section
      def __unknown_names = []

      # Kernel has these names too.
      %i[load open format system test display].each do |name|
        define_method(name) { |*arguments| method_missing(name, *arguments) }
      end

      private

      def __read(name)
        where = Vprov.location
        @__record.values.fetch(name) { Placeholder.new { @__record.call(name, [], where) } }
      end
    end
  end
end
