module Vprov
  module Runtime
    # Puts the values that the plan has filled in back into a config object.
    module Settings
      class << self
        # A finalized copy of `config`.
        def filled(config, values)
          written = config.__settings.values
          config.dup.tap do |copy|
            values.each { |name, value| assign(copy, name, restored(written[name.to_sym], value)) }
            copy.finalize!
          end
        end

        private

        def assign(config, name, value)
          return config.__record.set(name.to_sym, value) if config.is_a?(Vagrant::Config::Section)

          config.instance_variable_set("@#{name}", value)
        end

        # `value` has crossed as plain data. Wherever it still is what the file wrote, it gets its class back.
        def restored(written, value)
          if written.is_a?(Hash) && value.is_a?(Hash)
            keys = written.keys.to_h { |key| [key.to_s, key] }
            value.transform_keys(keys).to_h { |key, item| [key, restored(written[key], item)] }
          elsif written.is_a?(Array) && value.is_a?(Array)
            value.zip(written).map { |item, original| restored(original, item) }
          elsif written.is_a?(Reference) || written.is_a?(String) || value.nil?
            value
          else
            JSON.generate([Values.plain(written)]) == JSON.generate([value]) ? written : value
          end
        end
      end
    end
  end
end
