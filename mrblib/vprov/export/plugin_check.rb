module Vprov
  module Export
    # Lets a plugin's config class check itself, through Vagrant's `finalize!` and `validate`.
    module PluginCheck
      # A word of the command line that leaves `up` to run every step.
      FULL_RUN = /\A(?:--provider|--(?:no-)?(?:parallel|color|tty)|--yes|--provision\z|docker\z|libvirt\z)/

      class << self
        def run(config, entry, context)
          finalized = config.dup.tap(&:finalize!)
          (finalized.validate(Runtime::Machine.new(entry.machine.name)) || {}).each do |title, messages|
            Array(messages).each { |message| report(message, title, config, context) }
          end
        end

        # A program that the step runs on the workstation. Its absence stops a command only where the
        # step is sure to run and nothing can install it first. Otherwise the step reports it.
        def require_program(step, entry, context)
          program = step.config.__host_program if step.config.is_a?(Vagrant::Config::Section)
          return if !program || !first_full_run?(context.root) || Runtime.find_program(program)
          return if step.hook? || step.run.to_s == "never" || !entry.machine.autostart?
          return if context.layout.entries.any? { |other| acts_on_host?(other) }

          context.error("the provisioner '#{step.type}' cannot find #{program} on this workstation",
                        step.where, "Install it, or go without it: vprov up --no-provision")
        end

        private

        def report(message, title, config, context)
          if message.respond_to?(:where)
            context.public_send(message.kind, "#{title}: #{message}", message.where, message.hint)
          else
            context.error("#{title}: #{message}", config.__record.where, "Correct the settings of #{title}.")
          end
        end

        def first_full_run?(root)
          %w[up sync].include?(ARGV.first) && ARGV.drop(1).all?(FULL_RUN) &&
            !File.exist?(File.expand_path("#{ENV["VAGRANT_DOTFILE_PATH"] || ".vagrant"}/vprov/id", root))
        end

        def acts_on_host?(entry)
          entry.config.__sections.key?(:trigger) || entry.steps.any? { |step| step.type == :host }
        end
      end
    end
  end
end
