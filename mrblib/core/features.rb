$LOAD_PATH = $: = []
$LOADED_FEATURES = []

module Vprov
  # Finds and runs Ruby files: the user's own, and those of mrblib.
  module Features
    ALIASES = {}

    @loaded = {}

    class << self
      def require(name)
        name = ALIASES.fetch(name, name)
        embedded = ["stdlib/#{name}", name].find { |candidate| Native.embedded?(candidate) }
        raise LoadError, "cannot load such file -- #{name}" unless embedded
        return false if @loaded[embedded]

        @loaded[embedded] = true
        Native.run_embedded(embedded)
        true
      end

      def load(path)
        path = File.expand_path(path)
        Native.add_user_file(path)
        Native.run_source(Native.read_source(path), path)
        true
      end
    end
  end
end

module Kernel
  def require(name) = Vprov::Features.require(name)
  def load(path) = Vprov::Features.load(path)
end
