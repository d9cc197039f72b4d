require "vagrant/config/record"

module Vagrant
  module Plugin
    module V2
      # The base of a plugin's settings, which it keeps in instance variables.
      # vprov's own methods start with two underscores, since any other name may be a setting's.
      class Config
        UNSET_VALUE = :__UNSET__VALUE__
        CONVERSIONS = %i[to_a to_ary to_hash to_str to_io to_proc].freeze
        SETTER = /\A\w+=\z/

        # Each copy is finalized on its own, which may change a list or a text in place.
        def initialize_copy(_original)
          instance_variables_hash.each { |name, value| instance_variable_set("@#{name}", __copy(value)) }
        end

        def finalize! = nil
        def validate(_machine) = {}
        def to_s = self.class.to_s
        def inspect = "#<#{self.class}>"

        # vprov reports unknown settings itself, each with its line.
        def _detected_errors = []

        def set_options(options)
          options.each { |name, value| __send__("#{name}=", value) }
        end

        def merge(other)
          result = self.class.new
          [self, other].each do |config|
            config.instance_variables_hash.each do |name, value|
              result.instance_variable_set("@#{name}", value) unless UNSET_VALUE.equal?(value)
            end
          end
          result.instance_variable_set(:@__record, __record.merge(other.__record))
          result
        end

        def instance_variables_hash
          names = instance_variables.map(&:to_s).reject { |name| name.start_with?("@__") }
          names.to_h { |name| [name[1..], instance_variable_get(name)] }
        end

        # What the file said that the class has no method for.
        def __record = (@__record ||= Vagrant::Config::Record.new(Vprov.location))

        # All that the file said.
        def __settings
          own = instance_variables_hash.reject { |_, value| UNSET_VALUE.equal?(value) }
          Vagrant::Config::Record.new(__record.where, own.transform_keys(&:to_sym)).merge(__record)
        end

        # For a provisioner: the host paths whose change makes its step changed.
        def __watched_paths(_root) = []

        # Likewise those that differ from machine to machine, as what lies behind a synced folder does.
        def __watched_on(_entry, _context) = []

        # The names of other machines, from whose synced folders the step gets those.
        def __servers(_entry, _context) = []

        # For a provisioner: the settings that hold a secret, and so keep it out of a cached stage.
        def __secrets(_root) = []

        # Likewise the files behind a synced folder.
        def __secrets_on(_entry, _context) = []

        # For a provisioner: whether machines share one run.
        def __sharing = :none

        # For a provisioner: those of its settings that choose machines by their names.
        def __settings_by_name = []

        # For a built-in plugin: changes the machine that is about to be exported.
        def __amend(_row, _context) = nil

        def __unknown_names = __record.names
        def __known_names = instance_variables_hash.keys

        def method_missing(name, *arguments)
          return super if CONVERSIONS.include?(name)
          return __record.set(name.to_s.chop.to_sym, arguments.first) if SETTER.match?(name.to_s)
          return __read(name) if arguments.empty?

          __record.call(name, arguments)
          Vagrant::Config::Placeholder.new
        end

        def respond_to_missing?(*) = false

        private

        def __copy(value)
          case value
          when Array then value.dup.map! { |item| __copy(item) }
          when Hash then value.dup.transform_values! { |item| __copy(item) }
          when String, Set, Config then value.dup
          else value
          end
        end

        def __read(name)
          __record.values.fetch(name) do
            __record.call(name, [])
            Vagrant::Config::Placeholder.new
          end
        end
      end
    end
  end
end
