module Vprov
  # The evaluated file with its names resolved: which machines, which stages, and which steps go where.
  class ResolvedConfig
    # `hooks_and_tests` maps each on_error, on_destroy and test Block to its steps.
    Entry = Struct.new(:machine, :config, :providers, :steps, :hooks_and_tests) do
      # Nil if the machine's provider has no block.
      def provider_config = providers[machine.provider]
    end

    attr_reader :findings, :machine_index, :stages, :entries, :order

    # `machines` holds each Machine with its merged configuration.
    def initialize(evaluation, machines)
      evaluation.number_declarations
      @findings = evaluation.findings.dup
      @machine_index = MachineIndex.new(evaluation.definitions.keys, evaluation.groups, @findings)
      @stages = Stages.new(evaluation.blocks, @findings)
      @order = StepOrder.new(@findings)
      @has_hooks_or_tests = !evaluation.blocks.all?(&:stage?)
      @entries = machines.map { |machine, merged| entry(machine, merged) }
      @primary = machines.find { |machine, _| machines.size == 1 || machine.definition.options[:primary] }
    end

    def primary?(machine) = machine.equal?(@primary&.first)

    private

    def entry(machine, merged)
      scopes = merged.config.vm.__scopes.map { |list, size| list.on(machine.name, size, @machine_index) }
      hooks_and_tests = take_hooks_and_tests(scopes)
      Entry.new(machine, merged.config, merged.providers, @order.merged(scopes), hooks_and_tests)
    end

    # Moves the steps of hooks and tests out of `scopes`.
    def take_hooks_and_tests(scopes)
      return {} unless @has_hooks_or_tests

      steps = scopes.flat_map { |scope| scope.select(&:in_hook_or_test?) }
      scopes.each { |scope| scope.reject!(&:in_hook_or_test?) }
      steps.group_by(&:block).transform_values { |own| @order.merged([own]) }
    end
  end
end
