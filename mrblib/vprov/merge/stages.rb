module Vprov
  # Joins `stage` and `after` blocks into stages, and `test` blocks into tests.
  class Stages
    # `option_sources` maps each option to the first block that gives it.
    Stage = Struct.new(:name, :option_sources, :where, :applies)

    # All blocks, hooks and tests included, in the order of the text.
    attr_reader :blocks

    def initialize(blocks, findings)
      @findings = findings
      @blocks = blocks.sort_by(&:number)
      @stages = {}
      @after_names = {}
      @listed = {}
      @tests = {}
      @blocks.each do |block|
        add(block) if block.stage?
        add_test(block) if block.kind == :test && block.applies
      end
    end

    def to_a = @stages.values
    def tests = @tests.values
    def include?(name) = @stages.key?(name)
    def cached?(name) = @stages[name]&.option_sources&.[](:cache)&.options&.[](:cache)

    # The first block of each stage that a machine's own text lists, or with nil the top level's.
    def listed_by(machine) = @listed[machine]&.values || []

    private

    def add(block)
      block.name = after_name(block) if block.kind == :after
      stage = @stages[block.name] ||= Stage.new(block.name, {}, block.where, false)
      return reserve(stage, block) unless block.applies

      stage.option_sources.clear unless stage.applies
      stage.applies = true
      take_options(stage, block)
      (@listed[block.machine] ||= {})[block.name] ||= block
    end

    def add_test(block)
      take_options(@tests[block.name] ||= Stage.new(block.name, {}, block.where, true), block)
    end

    def take_options(stage, block)
      block.options.each_key do |option|
        check_agreement(stage.option_sources[option] ||= block, block, option)
      end
    end

    # A stage that only another provider's block fills stays empty here, and passes its waits on.
    def reserve(stage, block)
      stage.option_sources[:after] ||= block if !stage.applies && block.options.key?(:after)
    end

    def after_name(block)
      targets = "after:#{block.options[:after].names.join(",")}"
      variants = @after_names[comparable(:after, block.options[:after])] ||= {}
      others = block.options.except(:after).map { |name, value| [name.to_s, comparable(name, value)] }
      others = others.sort_by(&:first).inspect
      variants[others] ||= variants.empty? ? targets : "#{variants.values.first}##{variants.size + 1}"
    end

    def comparable(option, value)
      case option
      when :after then value.names.uniq.sort
      when :watch then value.map(&:to_s).uniq.sort
      when :timeout then value.to_f
      else value
      end
    end

    def check_agreement(first, block, option)
      values = [block.options[option], first.options[option]]
      return if values[0].equal?(values[1]) || comparable(option, values[0]) == comparable(option, values[1])

      here, there = values.map { |value| Findings.quote(option == :after ? value.names : value) }
      @findings.error("#{block.title} has #{option}: #{here} here, but #{option}: #{there} at #{first.where}",
                      block.where,
                      "Blocks of one name are one #{block.stage? ? :stage : :test}. Give the option once.")
    end
  end
end
