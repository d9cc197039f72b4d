module Vagrant
  # Which plugins there are: the popular ones that are built in, and those in the plugin folders.
  module Plugins
    # Each with the version that it stands in for.
    BUILT_IN = { "vagrant-libvirt" => "0.12.2", "vagrant-hostmanager" => "1.8.10", "vagrant-hosts" => "2.9.0",
                 "vagrant-reload" => "0.0.1", "vagrant-disksize" => "0.1.3", "vagrant-env" => "0.0.3",
                 "vagrant-proxyconf" => "2.0.10", "vagrant-vbguest" => "0.32.0", "vagrant-cachier" => "1.2.1" }.freeze
    # Kind, name, file and class.
    COMPONENTS = [%w[top_config hostmanager hostmanager Hostmanager], %w[provisioner hostmanager names Known],
                  %w[provisioner_config hostmanager reload NoSettings],
                  %w[provisioner_config hosts names Hosts], %w[provisioner hosts names Known],
                  %w[provisioner_config reload reload NoSettings], %w[provisioner reload reload Reload],
                  %w[top_config disksize disksize Disksize], %w[top_config env env Env],
                  %w[top_config proxy proxyconf Proxy], %w[top_config vbguest needless Vbguest],
                  %w[top_config cache needless Cachier]].freeze

    @found = {}

    class << self
      # Before the Vagrantfile runs.
      def load_all
        return if @loaded || !Vagrant.plugins_enabled?

        @loaded = true
        COMPONENTS.each { |component| register(*component) }
        BUILT_IN.each_key { |name| Vprov::Features::ALIASES[name] = "vagrant/plugins/catalog" }
        folders.select { |folder| File.directory?(folder) }.each { |folder| load_folder(folder) }
      end

      # As in Vagrant, this file runs even when plugins are off.
      def load_from_project(root)
        file = File.join(root, ".vagrantplugins")
        load file if File.file?(file)
      end

      # Name to version.
      def installed = Vagrant.plugins_enabled? ? BUILT_IN.merge(@found.transform_values { "0" }) : {}

      # For `plugin list`: name, version and origin.
      def list
        load_all
        own = Plugin.registry.registered.reject { |plugin| @found.values.any? { |_, classes| classes.include?(plugin) } }
        installed.map { |name, version| [name, version, @found.dig(name, 0) || "built in"] } +
          own.map { |plugin| [plugin.name, "0", plugin.where] }
      end

      private

      def register(kind, name, file, constant)
        Plugin.registry.add(kind.to_sym, name, lambda {
          require "vagrant/plugins/#{file}"
          const_get(constant)
        })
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
          next if @found.key?(name) || !File.file?(file)

          $LOAD_PATH << File.dirname(file)
          known = Plugin.registry.registered.dup
          require file
          @found[name] = [file, Plugin.registry.registered - known]
        end
      end
    end
  end
end
