# frozen_string_literal: true

# Writes what real Vagrant makes of each FOLDER/Vagrantfile to FOLDER.json, shaped as `vprov config --json`.
#
#   ruby vagrant_oracle.rb FOLDER...
#
# Vagrant takes a second to start, so it starts once and forks for each project. Libvirt and Docker count as
# usable, and neither is contacted.
require "json"
require "tmpdir"
require "vagrant"
require "vagrant/util/experimental"
require "vagrant/util/platform"

module VagrantOracle
  UNSET = Vagrant::Plugin::V2::Config::UNSET_VALUE
  GENERATED_ID = /\A\h{8}(-\h{4}){3}-\h{12}\z/
  IMPLICIT_SSH = { guest: 22, host: 2222, host_ip: "127.0.0.1", id: "ssh", auto_correct: true,
                   protocol: "tcp" }.freeze
  PROVIDER_FIELDS = { libvirt: %i[memory cpus], docker: %i[image build_dir cmd env expose] }.freeze
  PROVISIONER_FIELDS = { shell: %i[inline path args env privileged], file: %i[source destination],
                         ansible: %i[playbook limit], ansible_local: %i[playbook limit] }.freeze

  class Environment < Vagrant::Environment
    def default_provider(**options)
      others = Vagrant.plugin("2").manager.providers.keys - PROVIDER_FIELDS.keys
      super(**options, check_usable: false, exclude: others)
    end

    def find_configured_plugins = super.clear
  end

  # finalize! fills in defaults, so note first what the file itself set.
  module RememberSettings
    attr_reader :__settings

    def finalize!
      @__settings ||= instance_variables_hash.reject { |_, value| [UNSET, [], {}].include?(value) }
      super
    end
  end

  class << self
    def run(folders)
      prepare
      folders.each do |folder|
        Process.wait(fork { File.write("#{folder}.json", JSON.generate(describe(folder))) })
      end
    end

    private

    def prepare
      $VERBOSE = nil
      ARGV.replace(["up"])
      require "vagrant-libvirt"
      plugins = Vagrant.plugin("2").manager
      [plugins.config, plugins.providers, plugins.provisioners, plugins.provisioner_configs].each(&:to_hash)
      PROVIDER_FIELDS.each_key { |name| plugins.provider_configs[name].prepend(RememberSettings) }
    end

    def describe(folder)
      Dir.chdir(folder)
      Dir.mktmpdir do |state|
        env = Environment.new(cwd: folder, local_data_path: state)
        { machines: env.machine_names.map { |name| machine(env, name) } }
      end
    end

    def machine(env, name)
      file = env.vagrantfile
      provider = env.default_provider(machine: name)
      vm = file.machine_config(name, provider, nil, nil, false)[:config].vm
      { name: name, primary: file.primary_machine_name == name,
        autostart: !!file.machine_names_and_options[name].fetch(:autostart, true),
        provider: provider, box: vm.box, box_version: vm.box_version, hostname: vm.hostname,
        networks: vm.networks.filter_map { |type, options| network(type, options) },
        synced_folders: vm.synced_folders.values.map { |options| folder(options) },
        provisioners: vm.provisioners.map { |step| provisioner(step) }, providers: providers(vm) }
    end

    def network(type, options)
      return if type == :forwarded_port && options == IMPLICIT_SSH

      options = options.dup
      default_id = options.values_at(:host_ip, :protocol, :host).join
      options.delete(:id) if options[:id] == default_id || GENERATED_ID.match?(options[:id].to_s)
      options.delete(:protocol) unless type == :forwarded_port
      { type: type, options: options }
    end

    def folder(options)
      { host: options[:hostpath], guest: options[:guestpath], type: options[:type],
        disabled: !!options[:disabled] }
    end

    def provisioner(step)
      fields = PROVISIONER_FIELDS.fetch(step.type, []).to_h { |key| [key, step.config.send(key)] }
      name = step.name || (step.config.name if step.type == :shell)
      { name: name, type: step.type, run: step.run || :once, **fields }
    end

    def providers(vm)
      compiled = vm.instance_variable_get(:@__compiled_provider_configs)
      result = PROVIDER_FIELDS.select { |name, _| compiled[name] }.to_h do |name, keys|
        [name, keys.to_h { |key| [key, compiled[name].__settings[key.to_s]] }]
      end
      result[:virtualbox] = virtualbox(compiled[:virtualbox]) if compiled[:virtualbox]
      result
    end

    # memory= and cpus= are short for modifyvm, and the last value wins.
    def virtualbox(config)
      words = config.customizations.map(&:last).select { |command| command.first.to_s == "modifyvm" }.flatten
      %w[memory cpus].to_h { |key| [key, words.rindex("--#{key}")&.then { |at| words[at + 1].to_i }] }
    end
  end
end

VagrantOracle.run(ARGV.dup)
