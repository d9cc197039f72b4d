module Vagrant
  module Plugin
    # Some files ask it, and not Vagrant.has_plugin?, what is installed.
    class Manager
      def self.instance = (@instance ||= new)

      def installed_plugins
        Vagrant.installed_plugins.transform_values { |version| { "installed_gem_version" => version } }
      end

      def plugin_installed?(name, version = nil) = Vagrant.has_plugin?(name, version)
    end
  end
end
