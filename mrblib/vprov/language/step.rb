module Vprov
  # One `config.vm.provision`.
  class Step
    attr_reader :name, :type, :config, :run, :before, :after, :preserve_order, :block, :where
    attr_accessor :number # Its place in the text.

    def self.blank_config(type) = Vagrant::Plugin.registry.blank(:provisioner_config, type)

    # The first argument is a name only when `type:` is given.
    def initialize(first, options, body)
      @where = Vprov.location
      unless options.is_a?(Hash)
        raise Error.new("options need names, and #{Findings.quote(options)} has none",
                        hint: 'For example: config.vm.provision "shell", inline: "date"')
      end

      @name = first&.to_sym if options.key?(:type)
      @type = Options.name_of("a provisioner type", options.delete(:type) || first).to_sym
      take_placement(options)
      @config = Step.blank_config(@type)
      @config.set_options(options)
      body&.call(@config)
    end

    # Such a step is no part of provisioning.
    def in_hook_or_test? = !@block.nil? && !@block.stage?
    def on?(machine, machine_index) = !@block&.on || machine_index.include?(@block.on, machine)

    # A provisioner's name, or else the `name:` of a script, which several may share.
    def label = @name || (@config.__settings[:name] if @type == :shell || @type == :wait)

    # The same name again in one block: this step, with the later options.
    def amended_by(later)
      preserve_order = later.preserve_order.nil? ? @preserve_order : later.preserve_order
      dup.tap { |step| step.combine(self, later, preserve_order) }
    end

    # The same name again in an inner block: that step, on top of these options.
    def overridden_by(inner)
      step = inner.dup
      step.combine(self, inner, inner.preserve_order) if @type == inner.type
      step.number = @number if inner.preserve_order
      step
    end

    protected

    def combine(earlier, later, preserve_order)
      @config = earlier.config.merge(later.config) if earlier.type == later.type
      @run = later.run || earlier.run
      @block = later.block || earlier.block
      @preserve_order = preserve_order
    end

    private

    def take_placement(options)
      @run = options.delete(:run)
      @before = options.delete(:before)
      @after = options.delete(:after)
      @preserve_order = options.delete(:preserve_order)
      options.delete(:communicator_required) # Every machine has a way in, so no step is ever left out.
      @block = Vprov.evaluation.open_block
      Vprov.evaluation.declarations << self
    end
  end

  # The steps of one config object, as declared.
  class StepList
    def initialize
      @steps = []
    end

    def <<(step)
      @index = nil
      @steps << step
    end

    def size = @steps.size
    def first(count) = @steps.first(count)

    # Those of the first `count` that `on:` lets onto a machine. A list that machines share gets an index,
    # since it may hold a block for each of them.
    def on(name, count, machine_index)
      shared = @reader && @reader != name
      @reader = name
      return first(count).select { |step| step.on?(name, machine_index) } unless shared

      @index ||= index(machine_index)
      positions = @index.key?(name) ? (@index[nil] + @index[name]).sort : @index[nil]
      positions.filter_map { |position| @steps[position] if position < count }
    end

    private

    def index(machine_index)
      positions = { nil => [] }
      @steps.each_with_index do |step, position|
        selector = step.block&.on
        names = selector ? machine_index.names(selector) : [nil]
        names.each { |name| (positions[name] ||= []) << position }
      end
      positions
    end
  end
end
