%w[context references steps scripts spec networks folders sections].each do |name|
  require "vprov/export/#{name}"
end

module Vprov
  # Checks the evaluated file, and puts it in the shape that src/model reads. `config` prints the same rows.
  module Export
    autoload :CloudInit, "vprov/export/cloud_init"
    autoload :Disks, "vprov/export/disks"
    autoload :PluginCheck, "vprov/export/plugin_check"
    autoload :PluginSteps, "vprov/export/plugin_steps"
    autoload :Triggers, "vprov/export/triggers"

    class Project
      def initialize(resolved, root, choice, box_files, annotated:)
        @resolved = resolved
        @machine_index = resolved.machine_index
        @context = Context.new(resolved, root, box_files, annotated)
        @steps = Steps.new(@context)
        @spec = Spec.new(@context, choice)
        @pattern_groups = {}
      end

      def reference(index) = @context.references.at(index)

      def to_h
        groups = @machine_index.groups
        check_blocks
        { stages: @resolved.stages.to_a.map { |stage| stage(stage) },
          tests: @resolved.stages.tests.map { |test| stage(test) },
          machines: @resolved.entries.map { |entry| amended(machine(entry), entry) },
          top_level_stages: listing(nil), groups: groups.merge(@pattern_groups),
          references: @context.references.rows, selections: @context.references.selections,
          triggers: @triggers&.around_commands, parallel: parallel?, root: @context.root,
          errors: @resolved.findings.errors, notices: @resolved.findings.notices }
      end

      private

      def check_blocks
        with_steps = @resolved.entries.flat_map { |entry| entry.hooks_and_tests.keys }
        filled = with_steps.to_h { |block| [block, true] }
        @resolved.stages.blocks.select(&:applies).each do |block|
          @machine_index.some(block.on, "on:", block.where) if block.on
          next if block.stage? || block.machine || filled[block]

          @context.notice("#{block.title} has no effect: it holds no step", block.where, "Add a provisioner.")
        end
      end

      def machine(entry)
        machine = entry.machine
        @steps.configure(entry)
        { spec: @spec.of(entry), primary: @resolved.primary?(machine), autostart: machine.autostart?,
          after: machine.definition.after.flat_map { |mention| targets(mention.selector, mention.where) },
          links: links(entry), stages: listing(machine), steps: @steps.of(entry.steps, entry),
          on_error: hooks(entry, :on_error), on_destroy: hooks(entry, :on_destroy), tests: tests(entry),
          triggers: triggers(entry) + @steps.cleanups(entry),
          post_up_message: post_up_message(entry.config.vm.__settings) }
      end

      def amended(row, entry)
        entry.config.__sections.each_value { |section| section.__amend(row, @context) }
        entry.steps.each { |step| step.config.__amend(row, @context) }
        @context.annotate(row) do
          entry.config.__sections.except(:vm, :ssh, :trigger).transform_values { |own| own.__settings.values }
        end
      end

      def triggers(entry)
        return [] unless entry.config.__sections.key?(:trigger)

        (@triggers ||= Triggers.new(@context)).of(entry)
      end

      def post_up_message(settings)
        message = settings[:post_up_message]
        @context.plain(message.is_a?(Proc) ? message.call : message, settings.place(:post_up_message)).to_s
      end

      def stage(stage)
        row = { name: stage.name, where: stage.where }
        stage.option_sources.each do |option, block|
          value = block.options[option]
          row[option] = case option
                        when :after then targets(value, block.where)
                        when :watch then @context.watch(value, block.where)
                        when :last then last(value, stage, block)
                        else value
                        end
        end
        row
      end

      # As a step. The text is the script itself, unless it names a file of the project.
      def last(script, stage, block)
        unless stage.option_sources.key?(:batch)
          @context.error("last: of #{block.title} needs batch:", block.where,
                         "Without it, all machines run the stage at once. Add batch: 1.")
        end
        in_file = !script.match?(%r{\A[/~]|[\n\0]}) && @context.kind_of_path(@context.absolute(script)) == :file
        { type: :shell, name: "last:", options: { (in_file ? :path : :inline) => script }, where: block.where }
      end

      # The planner knows names alone, so a regexp becomes a group that is named after it.
      def targets(selector, where)
        selector.terms.zip(selector.names).map do |term, name|
          if term.is_a?(Regexp)
            @pattern_groups[name] ||= @machine_index.some(Vprov.evaluation.selector(term), "after", where)
          end
          { name: name, where: where }
        end
      end

      def listing(machine)
        @resolved.stages.listed_by(machine).map { |block| { name: block.name, where: block.where } }
      end

      def hooks(entry, kind)
        entry.hooks_and_tests.filter_map do |block, steps|
          next unless block.kind == kind

          run_on = block.options[:run_on]&.then { |host| @machine_index.one(host, "run_on:", block.where) }
          { stage: block.name, run_on: run_on, recover: block.options[:recover],
            steps: @steps.of(steps, entry), where: block.where }
        end
      end

      def tests(entry)
        blocks = entry.hooks_and_tests.keys.select { |block| block.kind == :test }
        blocks.sort_by(&:number).map do |block|
          { stage: block.name, steps: @steps.of(entry.hooks_and_tests[block], entry), where: block.where }
        end
      end

      def links(entry)
        entry.provider_config&.__links.to_a.filter_map do |call|
          target = @context.plain(call.arguments.first, call.where).to_s.split(":").first
          name = engine_names(entry.machine.provider)[target]
          { name: name, where: call.where } if name && name != entry.machine.name
        end
      end

      # The machine that each name on a provider's engine means.
      def engine_names(provider)
        (@engine_names ||= {})[provider] ||= begin
          entries = @resolved.entries.select { |entry| entry.machine.provider == provider }
          by_machine = entries.to_h { |entry| [entry.machine.name, entry.machine.name] }
          entries.each_with_object(by_machine) do |entry, names|
            name = entry.provider_config&.__settings&.[](:name)
            names[name.to_s] = entry.machine.name if name.is_a?(String) || name.is_a?(Symbol)
          end
        end
      end

      def parallel?
        !ENV["VAGRANT_NO_PARALLEL"] && @resolved.entries.any? do |entry|
          entry.machine.written_for.any? { |name| Vagrant::Config::Providers.class_for(name).parallel? }
        end
      end
    end
  end
end
