require "vagrant/plugin/config"
require "vagrant/plugin/plugin"
require "vagrant/plugins/catalog"
require "vagrant/config/root"
require "vagrant/provisioners/built_in"
require "vprov/language/evaluation"

module VagrantPlugins
  PROVIDERS = %i[DockerProvider HyperV ProviderLibvirt ProviderVirtualBox].freeze

  def self.const_missing(name)
    PROVIDERS.include?(name) ? const_set(name, Vagrant::Internals.stand_in("VagrantPlugins::#{name}")) : super
  end
end

# The names that a Vagrantfile expects of the program that runs it.
module Vagrant
  VERSION = "2.4.9".freeze
  DEFAULT_SERVER_URL = "https://vagrantcloud.com".dup

  autoload :Errors, "vagrant/errors"
  autoload :Internals, "vagrant/internals"
  autoload :UI, "vagrant/ui"
  autoload :Util, "vagrant/util"

  class << self
    def configure(version, &block)
      unless %w[1 2].include?(version.to_s)
        raise Vprov::Error.new("there is no configuration version #{version.inspect}",
                               hint: 'Write Vagrant.configure("2").')
      end

      Vprov.evaluation.configure(block) if block
      nil
    end

    def const_missing(name) = name == :Action ? const_set(name, Internals.stand_in("Vagrant::Action")) : super

    def plugin(version, component = nil) = Plugin.base_class(version, component)

    def version?(*requirements) = satisfies?(VERSION, requirements)

    def require_version(*requirements)
      return if version?(*requirements)

      wanted = requirements.join(", ")
      raise Vprov::Error.new("this file asks for Vagrant #{wanted}, and vprov stands in for #{VERSION}",
                             hint: "Widen the requirement if the file works with that version.")
    end

    def plugins_enabled? = !ENV["VAGRANT_NO_PLUGINS"]

    # Name to version.
    def installed_plugins = Plugins.installed

    def has_plugin?(name, version = nil)
      return false unless plugins_enabled?
      return true if !version && Plugin.registry.registered.any? { |plugin| plugin.name == name }

      installed = installed_plugins[Plugins::TITLES.fetch(name, name.to_s)]
      !installed.nil? && (!version || satisfies?(installed, [version]))
    end

    # Files ask for it to find the insecure key.
    def source_root
      raise Vprov::Error.new("vprov has no Vagrant.source_root",
                             hint: 'For the insecure key, write "~/.vagrant.d/insecure_private_key".')
    end

    def require_plugin(_name) = nil
    def in_installer? = false
    def in_bundler? = false
    def very_quiet? = !!ENV["VAGRANT_I_KNOW_WHAT_IM_DOING_PLEASE_BE_QUIET"]
    def server_url(configured = nil) = ENV["VAGRANT_SERVER_URL"] || configured || DEFAULT_SERVER_URL
    def user_data_path = Pathname.new(File.expand_path(ENV["VAGRANT_HOME"] || "~/.vagrant.d"))

    private

    def satisfies?(version, requirements)
      Gem::Requirement.new(*requirements).satisfied_by?(Gem::Version.new(version))
    end
  end

  module Config
    # The oldest spelling, which many boxes still carry.
    def self.run(version = "1", &block) = Vagrant.configure(version, &block)
  end
end
