module Vprov
  # One machine, and the layers of its configuration: box, home, project, define, override.
  class Machine
    # `providers` holds the merged settings of each provider that has a block.
    Merged = Struct.new(:config, :providers)

    def self.providers_in(layers) = layers.flat_map { |layer| layer.vm.__providers.keys }

    attr_reader :name, :definition, :provider
    attr_reader :provider_alias # The other name by which the provider was chosen, if any.
    attr_reader :written_for # The providers that the project's own blocks name.

    # Runs the define blocks. They often change the outer config by mistake, which then holds for every
    # machine, as in Vagrant. So all machines are defined before any is merged.
    def initialize(definition)
      @name = definition.name
      @definition = definition
      @runs = {}
      @layers = definition.blocks.map { |block| block.fill(self) }
    end

    def own_providers = Machine.providers_in(@layers)

    # Also runs the provider blocks. What these do to the outer config holds for every machine too.
    def choose_provider(home, project, choice)
      @written_for = Machine.providers_in(project + @layers)
      asked_for = choice.for(@name, @written_for, Machine.providers_in(home))
      @provider = Vagrant::Config::Providers.called(asked_for)
      @provider_alias = asked_for unless asked_for == @provider
      @stood_in_for = choice.stood_in_for(@name, @provider)
      @layers = home + project + @layers
      run_provider_blocks(@layers)
    end

    # Merges the layers, once every machine has a provider. Where the provider blocks of several machines have
    # set one thing in the outer config, this machine's own have the last word.
    def merge_layers
      @runs.each_value(&:repeat_changes)
      run_provider_blocks(@layers)
      @written = Vagrant::Config::Root.merged(@layers)
      @layers = nil
    end

    def autostart? = !!@definition.options.fetch(:autostart, true)
    def standing_in? = !@stood_in_for.nil?

    def takes_override_of?(name)
      name == @provider || name == @stood_in_for
    end

    def merged(box_layers = [])
      config = @written
      unless box_layers.empty?
        run_provider_blocks(box_layers, only: @provider)
        config = Vagrant::Config::Root.merged([*box_layers, config])
      end
      runs = config.vm.__provider_blocks.filter_map { |block| @runs[block] }
      overrides = overrides_of(runs)
      config = Vagrant::Config::Root.merged([config, *overrides]) unless overrides.empty?
      Merged.new(config, provider_settings(runs))
    end

    private

    # A provider block may declare another.
    def run_provider_blocks(layers, only: nil)
      until (blocks = waiting_blocks(layers, only)).empty?
        blocks.each { |block| @runs[block] = block.run_for(self) }
      end
    end

    def waiting_blocks(layers, provider)
      blocks = []
      layers.each { |layer| blocks.concat(layer.vm.__provider_blocks) }
      blocks.select { |block| !@runs.key?(block) && (provider.nil? || block.name == provider) }
    end

    # Adds to `runs` the provider blocks that the overrides declare.
    def overrides_of(runs)
      runs.each_with_object([]) do |run, overrides|
        next unless run.chosen? && !run.override.__sections.empty?

        overrides << run.override
        run_provider_blocks([run.override])
        runs.concat(run.override.vm.__provider_blocks.map { |block| @runs[block] })
      end
    end

    def provider_settings(runs)
      runs.each_with_object({}) do |run, settings|
        name = run.block.name
        settings[name] = settings[name]&.merge(run.settings) || run.settings
      end
    end
  end
end
