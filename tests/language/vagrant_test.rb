# frozen_string_literal: true

require_relative "../support/vagrant_comparison"

# Vagrantfiles without vprov's words mean what they mean to Vagrant.
class VagrantTest < ProjectTest
  include VagrantComparison

  BODIES = {
    "empty" => "",
    "scopes" => <<~'RUBY',
      config.vm.define("web", autostart: false) { |web| web.vm.provision "shell", inline: "inner" }
      config.vm.define(:db, primary: true) { |db| db.vm.box = nil }
      config.vm.define("web") { |web| web.vm.host_name = :www }
      config.vm.provision "shell", inline: "outer", args: [1, "two"], env: { A: 1 }, name: "label"
      config.vm.box = "base"
      config.vm.box_version = ">= 1.2"
    RUBY
    "late_blocks" => <<~'RUBY',
      for i in 1..2
        config.vm.define("node#{i}") { |node| node.vm.hostname = "host#{i}" }
        config.vm.provision("shell") { |shell| shell.inline = "echo #{i}"; shell.args = i }
      end
    RUBY
    "outer_config_inside_define" => <<~'RUBY',
      %w[a b c].each do |name|
        config.vm.define name do
          config.vm.hostname = name
          config.vm.provision "shell", inline: name
          config.vm.provider("virtualbox") { |vb| vb.memory = name.ord }
        end
      end
    RUBY
    "outer_config_inside_provider" => <<~'RUBY',
      config.vm.provider("virtualbox") { config.vm.box = "for-everybody" }
      config.vm.define "a"
      config.vm.define "b"
    RUBY
    "outer_config_inside_one_machines_provider" => <<~'RUBY',
      config.vm.box = "base"
      config.vm.define "earlier"
      config.vm.define "own" do |own|
        own.vm.provider("libvirt") { config.vm.box = "changed"; config.vm.synced_folder "data", "/data" }
      end
      config.vm.define "later"
    RUBY
    "outer_config_inside_each_machines_provider" => <<~'RUBY',
      config.vm.define "without"
      %w[a b c].each do |name|
        config.vm.define name do |node|
          node.vm.provider("virtualbox") { config.vm.hostname = name; config.vm.synced_folder name, "/own" }
        end
      end
    RUBY
    "asking_before_setting" => <<~'RUBY',
      %w[libvirt virtualbox].each do |name|
        config.vm.provider name do |provider|
          provider.memory = provider.respond_to?(:nested=) && provider.respond_to?(:storage) ? 1 : 2
          provider.cpus = provider.respond_to?(:customize) ? 3 : 4
        end
      end
    RUBY
    "reading_back" => <<~'RUBY',
      config.vm.box = "base"
      config.vm.define "a" do |a|
        a.vm.hostname = "#{config.vm.box}-a"
        a.vm.provision "shell", inline: "#{a.vm.hostname} #{a.vm.box} #{config.vm.defined_vm_keys}"
        a.vm.network "private_network", ip: "10.0.0.2"
        a.vm.provision "shell", inline: a.vm.networks.first.last[:ip]
        a.vm.provider "docker" do |docker|
          docker.image = "debian"
          docker.env["IMAGE"] = docker.image
          docker.expose << 80
        end
      end
    RUBY
    "named_provisioners" => <<~'RUBY',
      config.vm.provision "first", type: "shell", inline: "1", run: "always"
      config.vm.provision "second", type: "shell", inline: "2", privileged: false
      config.vm.provision "third", type: :file, source: "a", destination: "b"
      config.vm.provision "first", type: "shell", args: "again"
      config.vm.define "moved" do |node|
        node.vm.provision "first", type: "shell", inline: "inner"
      end
      config.vm.define "kept" do |node|
        node.vm.provision "shell", inline: "own"
        node.vm.provision "second", type: "shell", inline: "inner", preserve_order: true, run: :never
      end
    RUBY
    "networks" => <<~'RUBY',
      config.vm.network :forwarded_port, guest: "80", host: "8080"
      config.vm.network :forwarded_port, guest: 81, host: 8080, auto_correct: true
      config.vm.network :forwarded_port, guest: 53, host: 8080, protocol: "udp"
      config.vm.network :forwarded_port, guest: 22, host: 2299, id: "ssh"
      config.vm.network :public_network
      config.vm.define "a" do |a|
        a.vm.network :forwarded_port, guest: 22, host: 2298, id: "ssh", disabled: true
        2.times { a.vm.network "private_network", type: "dhcp", libvirt__mtu: 9000 }
      end
      config.vm.define("b") { |b| b.vm.communicator = "winrm" }
    RUBY
    "folders" => <<~'RUBY',
      config.vm.synced_folder "data", "/data", type: "rsync"
      config.vm.synced_folder "logs", "/logs/", nfs: true
      config.vm.define("a") { |a| a.vm.synced_folder "other", "/data", disabled: true }
      config.vm.define("b") { |b| b.vm.synced_folder ".", "/src" }
      config.vm.define("c") { |c| c.vm.synced_folder ".", "/vagrant", disabled: true }
      config.vm.define("d") { |d| d.vm.synced_folder "x", name: "named" }
    RUBY
    "providers" => <<~'RUBY',
      config.vm.provider("aws") { |aws, override| aws.tags["a"] = 1; override.vm.box = "cloud" }
      config.vm.provider "virtualbox" do |vb, override|
        vb.memory = "512"
        vb.customize ["modifyvm", :id, "--memory", 1024, "--cpus", "2"]
        vb.cpus = "4"
        override.vm.box = "unused"
      end
      config.vm.define "container" do |node|
        node.vm.provider("docker") { |docker| docker.build_dir = "."; docker.env = { "A" => "1" } }
        node.vm.provider("docker") { |docker| docker.image = "debian"; docker.env = { "B" => "2" } }
        node.vm.provider("libvirt") { |_, override| override.vm.box = "unused" }
      end
      config.vm.define "vm" do |node|
        node.vm.provider :libvirt do |libvirt, override|
          libvirt.memory = "2048"
          libvirt.storage :file, size: "1G"
          override.vm.box = "used"
          override.vm.provision "shell", inline: "last"
          override.vm.provider(:libvirt) { |inner| inner.cpus = 3 }
        end
        node.vm.provision "shell", inline: "first"
      end
    RUBY
    "default_provider" => 'ENV["VAGRANT_DEFAULT_PROVIDER"] = "docker"; config.vm.provider "libvirt"',
    "preferred_providers" => <<~'RUBY',
      ENV["VAGRANT_PREFERRED_PROVIDERS"] = "hyperv, docker"
      config.vm.provider "libvirt"
      config.vm.define("a") { |a| a.vm.provider "docker" }
      config.vm.define "b"
    RUBY
    "other_provisioners" => <<~'RUBY',
      config.vm.provision("ansible") { |ansible| ansible.playbook = "site.yml"; ansible.sudo = true }
      config.vm.provision "ansible_local", playbook: "site.yml", limit: "all"
      config.vm.provision("puppet") { |puppet| puppet.facter["role"] = "web"; puppet.options << "--verbose" }
      config.vm.provision("docker") { |docker| docker.pull_images "redis"; docker.run "redis", args: "-t" }
      config.vm.provision("chef_solo") { |chef| chef.add_recipe "apt"; chef.json = { a: 1 } }
      config.vm.provision :reload
    RUBY
    "plugins_and_triggers" => <<~'RUBY',
      config.hostmanager.enabled = true
      config.cache.enable :apt
      config.env.load ".env"
      config.vagrant.plugins = ["vagrant-reload"]
      config.trigger.after(:up, :reload) { |trigger| trigger.info = "up"; trigger.ruby { raise "not now" } }
      config.trigger.before :destroy, run: { inline: "true" }
      config.vm.box = [Vagrant.has_plugin?("vagrant-nothing"), Vagrant::Util::Platform.windows?,
                       Vagrant.version?(">= 2.2"), ARGV].join(" ")
    RUBY
  }.freeze

  WHOLE_FILES = {
    "several_blocks" => <<~'RUBY',
      Vagrant.require_version ">= 2.0", "< 3"
      Vagrant.configure(2) { |config| config.vm.box = "first"; config.vm.hostname = defined_later }
      Vagrant.configure("2") { |config| config.vm.box = "second"; config.vm.define "a" }
      def defined_later = "late"
      Vagrant::UI::Prefixed.new(Vagrant::UI::Colored.new, "file").info "goes to standard error"
    RUBY
    "patched_internals" => <<~'RUBY',
      require "vagrant"
      %w[vagrant/util/platform vagrant/util/is_port_open vagrant/version fcntl i18n uri/https yaml/store
         digest/bubblebabble].each { |name| require name }
      class VagrantPlugins::ProviderVirtualBox::Action::SetName
        alias_method :original_call, :call
      end
      Vagrant.configure("2") do |config|
        config.trigger.before Vagrant::Action::Builtin::Provision, type: :action, info: "soon"
        config.vm.box = Vagrant::Plugin::Manager.instance.installed_plugins.key?("vagrant-nothing").to_s
      end
    RUBY
    "own_plugin" => <<~'RUBY'
      class GreetConfig < Vagrant.plugin("2", :config)
        attr_accessor :word
        def initialize = @word = UNSET_VALUE
      end
      class Greet < Vagrant.plugin("2")
        name "greet"
        config(:greet, :provisioner) { GreetConfig }
        provisioner(:greet) { Class.new(Vagrant.plugin("2", :provisioner)) }
      end
      Vagrant.configure("2") do |config|
        config.vm.provision("greet") { |greet| greet.word = "hello"; config.vm.hostname = greet.word }
        config.vm.box = Vagrant.has_plugin?("greet").to_s
      end
    RUBY
  }.freeze

  def test_files_mean_the_same
    files = BODIES.transform_values { |body| "Vagrant.configure(\"2\") do |config|\n#{body}\nend\n" }
    assert_same_as_vagrant files.merge(WHOLE_FILES)
  end

  def test_the_home_vagrantfile_is_the_weaker
    write "home/Vagrantfile", <<~RUBY
      Vagrant.configure("2") do |config|
        config.vm.box = config.vm.hostname = "home"
        config.vm.provision "shell", inline: "home"
      end
    RUBY
    assert_same_as_vagrant "project" => <<~RUBY
      Vagrant.configure("2") { |config| config.vm.box = "own"; config.vm.provision "shell", inline: "own" }
    RUBY
  end
end
