module Vagrant
  # Which plugins there are: the popular ones that are built in, and those in the plugin folders.
  module Plugins
    # Each with the version that it stands in for.
    BUILT_IN = {
      "vagrant-libvirt" => "0.12.2", "vagrant-hostmanager" => "1.8.10", "vagrant-hosts" => "2.9.0",
      "vagrant-reload" => "0.0.1", "vagrant-disksize" => "0.1.3", "vagrant-env" => "0.0.3",
      "vagrant-proxyconf" => "2.0.10", "vagrant-vbguest" => "0.32.0", "vagrant-cachier" => "1.2.1",
      "vagrant-scp" => "0.5.9"
    }.freeze
    # The names that plugins give themselves, for which `has_plugin?` is asked too.
    TITLES = { "HostManager" => "vagrant-hostmanager" }.freeze
    # By kind and name: the file and the class.
    COMPONENTS = {
      top_config: { hostmanager: %w[hostmanager Hostmanager], disksize: %w[disksize Disksize],
                    env: %w[env Env], proxy: %w[proxyconf Proxy], vbguest: %w[not_needed Vbguest],
                    cache: %w[not_needed Cachier] },
      provisioner: { hostmanager: %w[hosts Known], hosts: %w[hosts Known], reload: %w[reload Reload] },
      provisioner_config: { hostmanager: %w[reload NoSettings], hosts: %w[hosts Hosts],
                            reload: %w[reload NoSettings] }
    }.freeze

    @files = {}      # Of the plugins in the plugin folders, by name.
    @from_files = [] # The plugin classes that those files declare.

    class << self
      # Before the Vagrantfile runs.
      def load_all
        return if @loaded || !Vagrant.plugins_enabled?

        @loaded = true
        register_built_in
        VagrantPlugins.const_set(:HostManager, Module.new) # Files ask whether it is defined.
        BUILT_IN.each_key { |name| Vprov::Features::ALIASES[name] = "vagrant/plugins/catalog" }
        folders.select { |folder| File.directory?(folder) }.each { |folder| load_folder(folder) }
      end

      # As in Vagrant, this file runs even when plugins are off.
      def load_from_project(root)
        file = File.join(root, ".vagrantplugins")
        load file if File.file?(file)
      end

      # Name to version.
      def installed = Vagrant.plugins_enabled? ? BUILT_IN.merge(@files.transform_values { "0" }) : {}

      # For `plugin list`: name, version and origin.
      def list
        load_all
        own = Plugin.registry.registered - @from_files
        installed.map { |name, version| [name, version, @files.fetch(name, "built in")] } +
          own.map { |plugin| [plugin.name, "0", plugin.where] }
      end

      private

      def register_built_in
        COMPONENTS.each do |kind, components|
          components.each do |name, (file, class_name)|
            Plugin.registry.add_built_in(kind, name, "plugins/#{file}", "Plugins::#{class_name}")
          end
        end
      end

      def folders
        data = ENV["XDG_DATA_HOME"].to_s.empty? ? "#{ENV["HOME"]}/.local/share" : ENV["XDG_DATA_HOME"]
        [*ENV["VPROV_PLUGIN_PATH"].to_s.split(":"), "#{data}/vprov/plugins"]
      end

      # NAME.rb, or a gem's layout: NAME/lib/NAME.rb.
      def load_folder(folder)
        Dir.children(folder).sort.each do |entry|
          name = entry.delete_suffix(".rb")
          file = File.expand_path(name == entry ? "#{name}/lib/#{name}.rb" : entry, folder)
          next if @files.key?(name) || !File.file?(file)

          $LOAD_PATH << File.dirname(file)
          known = Plugin.registry.registered.dup
          require file
          @files[name] = file
          @from_files.concat(Plugin.registry.registered - known)
        end
      end
    end
  end
end
