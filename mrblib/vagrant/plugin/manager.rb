module Vagrant
  module Plugin
    # Some files ask it, and not Vagrant.has_plugin?, what is installed.
    class Manager
      def self.instance = (@instance ||= new)

      def installed_plugins
        Vagrant.installed_plugins.transform_values { |version| { "installed_gem_version" => version } }
      end

      def plugin_installed?(name, version = nil) = Vagrant.has_plugin?(name, version)

      def install_plugin(name, *)
        raise Vprov::Error.new("vprov does not use Vagrant's plugins, and cannot install '#{name}'",
                               hint: "Remove the call, and put the plugin's settings under " \
                                     "`if Vagrant.has_plugin?(...)`.")
      end
    end
  end
end
