module Vprov
  module Export
    # Lets a plugin's config class check itself, through Vagrant's `finalize!` and `validate`.
    module PluginCheck
      MachineView = Struct.new(:name, :provider_name, :config, :env, :ui)
      EnvironmentView = Struct.new(:root_path, :cwd, :ui)

      class << self
        def run(config, entry, context)
          finalized = config.dup.tap(&:finalize!)
          (finalized.validate(view_of(entry, context.root)) || {}).each do |title, messages|
            Array(messages).each do |message|
              context.error("#{title}: #{message}", config.__record.where, "The plugin's own check says so.")
            end
          end
        end

        private

        def view_of(entry, root)
          ui = Vagrant::UI::Basic.new
          config = Vagrant::Config::Root.merged([entry.config])
          [config.vm, config.ssh].each(&:finalize!)
          environment = EnvironmentView.new(Pathname.new(root), Pathname.new(Dir.pwd), ui)
          MachineView.new(entry.machine.name.to_sym, entry.machine.provider, config, environment, ui)
        end
      end
    end
  end
end
