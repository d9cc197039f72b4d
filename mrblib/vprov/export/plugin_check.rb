module Vprov
  module Export
    # Lets a plugin's config class check itself, through Vagrant's `finalize!` and `validate`.
    module PluginCheck
      def self.run(config, entry, context)
        finalized = config.dup.tap(&:finalize!)
        (finalized.validate(Runtime::Machine.new(entry.machine.name)) || {}).each do |title, messages|
          Array(messages).each do |message|
            context.error("#{title}: #{message}", config.__record.where, "Correct the settings of #{title}.")
          end
        end
      end
    end
  end
end
