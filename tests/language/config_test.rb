# frozen_string_literal: true

require_relative "../support/project_test"

# `vprov config --json`: finding the file, and what it shows beyond Vagrant's own settings.
class ConfigTest < ProjectTest
  def config(**options) = JSON.parse(vprov!("config", "--json", **options).out)
  def machine(**options) = config(**options)["machines"].first

  def steps_by_machine(field)
    config["machines"].to_h { |each| [each["name"], each["provisioners"].map { |step| step[field] }] }
  end

  def test_the_file_is_found_above_the_working_folder
    vagrantfile 'config.vm.box = "found"'
    assert_equal "found", machine(chdir: File.dirname(write("a/b/file", "")))["box"]
  end

  def test_variables_choose_the_folder_and_the_name
    write "lab one/Other", 'Vagrant.configure("2") { |config| config.vm.box = __dir__ }'
    found = machine(env: { "VAGRANT_CWD" => "lab one", "VAGRANT_VAGRANTFILE" => "Other" })
    assert_equal "#{dir}/lab one", found["box"]
  end

  def test_a_missing_file_or_folder_is_named
    assert_refused vprov("config"), "no Vagrantfile", "vprov init"
    assert_refused vprov("config", env: { "VAGRANT_CWD" => "gone" }), "VAGRANT_CWD", "gone"
  end

  def test_what_the_file_prints_goes_to_standard_error
    vagrantfile 'puts "hello"; system "echo child"'
    result = vprov!("config", "--json")
    assert_equal "default", JSON.parse(result.out)["machines"].first["name"]
    assert_equal "hello\nchild\n", result.err
  end

  def test_nothing_is_validated
    vagrantfile 'config.vm.hostnam = "x"; config.vm.provision "shell", path: "gone.sh"'
    assert_equal "gone.sh", machine["provisioners"].first["path"]
  end

  def test_the_projects_plugin_file_runs_first
    write(".vagrantplugins", '$LOAD_PATH << File.expand_path("lib", __dir__)')
    write("lib/naming.rb", 'NAME = "from-lib"')
    vagrantfile('require "naming"; config.vm.hostname = NAME')
    assert_includes vprov!("config", "--json", env: { "VAGRANT_NO_PLUGINS" => "1" }).out, "from-lib"
  end

  def test_what_files_borrow_from_vagrant
    vagrantfile(<<~'RUBY')
      %w[downloader retryable].each { |name| require "vagrant/util/#{name}" }
      extend Vagrant::Util::Retryable
      tries = 0
      retryable(on: IOError, tries: 3) { raise IOError if (tries += 1) < 3 }
      version = VagrantPlugins::ProviderVirtualBox::Driver::Meta.new.version
      config.vm.hostname = "after-#{tries}" if version.match?(/\A#{Gem::Version::VERSION_PATTERN}\z/)
    RUBY
    assert_includes vprov!("config", "--json").out, "after-3"
    vagrantfile('Vagrant::Util::Downloader.new("a", "b")')
    assert_refused vprov("config", "--json"), "Vagrantfile:2:", "does not have Vagrant::Util::Downloader"
    vagrantfile('config.ssh.private_key_path = Vagrant.source_root.join("keys/vagrant")')
    assert_refused vprov("config", "--json"), "Vagrantfile:2:", "insecure_private_key"
    vagrantfile('Vagrant::Plugin::Manager.instance.install_plugin("vagrant-aws")')
    assert_refused vprov("config", "--json"), "Vagrantfile:2:", "cannot install 'vagrant-aws'"
  end

  def test_plugins_can_be_turned_off
    vagrantfile 'config.vm.box = Vagrant.has_plugin?("vagrant-libvirt").to_s'
    assert_equal(%w[true false], [{}, { "VAGRANT_NO_PLUGINS" => "1" }].map { |env| machine(env: env)["box"] })
  end

  def test_a_provider_block_runs_once_for_each_machine_and_adds_its_step_once
    vagrantfile <<~RUBY
      runs = 0
      config.vm.provider "libvirt" do |libvirt, _override|
        libvirt.cpus = runs += 1
        config.vm.provision "shell", inline: "outer"
      end
      %w[a b].each { |name| config.vm.define name }
    RUBY
    assert_equal([1, 2], config["machines"].map { |machine| machine["providers"]["libvirt"]["cpus"] })
    assert_equal({ "a" => ["outer"], "b" => ["outer"] }, steps_by_machine("inline"))
  end

  def test_a_step_that_one_machines_provider_block_adds_to_the_outer_config_is_everybodys
    vagrantfile <<~RUBY
      config.vm.define "a"
      config.vm.define("b") { |b| b.vm.provider("libvirt") { config.vm.provision "shell", inline: "outer" } }
    RUBY
    assert_equal({ "a" => ["outer"], "b" => ["outer"] }, steps_by_machine("inline"))
  end

  def test_secrets_are_masked
    vagrantfile <<~RUBY
      config.vagrant.sensitive = ["hunter", "hunter2"]
      config.ssh.password = "hunter2"
      config.vm.provision "shell", inline: "login hunter", sensitive: true,
                                   env: { "PIN" => 1234, "PEER" => config.address("default") }
      config.vm.provision "shell", inline: "true", env: { "OPEN" => "plain" }
    RUBY
    secret, open = machine["provisioners"]
    assert_equal({ "PIN" => "*****", "PEER" => { "reference" => "address(default)" } }, secret["env"])
    assert_equal ["login *****", { "OPEN" => "plain" }], [secret["inline"], open["env"]]
    assert_equal "*****", machine["settings"]["ssh"]["password"]
    refute_match(/hunter|1234/, vprov!("config", "--json").text)
  end

  def test_a_later_docker_block_keeps_the_volumes_of_an_earlier_one
    vagrantfile <<~RUBY
      config.vm.provider("docker") { |docker| docker.volumes << "data:/data" }
      config.vm.provider("docker") { |docker| docker.name = "c\#{docker.volumes.size}" }
    RUBY
    assert_equal({ "volumes" => ["data:/data"], "name" => "c0" }, machine["providers"]["docker"])
  end

  def test_a_stage_reaches_into_the_define_and_provider_blocks_written_in_it
    vagrantfile <<~RUBY
      config.stage :one do
        config.vm.define("a") { |a| a.vm.provision "shell", inline: "1" }
        config.vm.provider("docker") { |_, override| override.vm.provision "shell", inline: "2" }
      end
      config.vm.define("a") { |a| a.vm.provision "shell", inline: "3" }
    RUBY
    assert_equal({ "a" => ["one", nil, "one"] }, steps_by_machine("stage"))
  end

  def test_on_takes_names_groups_and_regexps_and_belongs_to_its_block
    vagrantfile <<~RUBY
      config.group :webs, /^web/
      %w[web1 web2 db cache].each { |name| config.vm.define name }
      config.stage(:s, on: [:webs, "db"]) { config.vm.provision "setup", type: "shell", inline: "most" }
      config.stage("s", on: /che/) { config.vm.provision "setup", type: "shell", inline: "cache" }
    RUBY
    assert_equal({ "web1" => ["most"], "web2" => ["most"], "db" => ["most"], "cache" => ["cache"] },
                 steps_by_machine("inline"))
    assert_equal({ "webs" => %w[web1 web2] }, config["groups"])
  end

  def test_after_blocks_are_one_stage_only_if_their_options_agree
    vagrantfile <<~RUBY
      config.after(:a, :b, on: "default") {}
      config.after("a", "b") {}
      config.after(:a, :b, batch: 1) {}
    RUBY
    assert_equal(["after:a,b", "after:a,b#2"], config["stages"].map { |stage| stage["name"] })
  end

  def test_triggers_hooks_and_plugin_settings_are_shown
    vagrantfile <<~RUBY
      config.trigger.after :up, info: "ready"
      config.hostmanager.aliases = %w[www]
      config.on_destroy(:join, run_on: "default") { config.vm.provision "shell", inline: "leave" }
    RUBY
    shown = machine
    assert_equal ["after", ["up"], "ready"], shown["triggers"].first.values_at("timing", "events", "info")
    assert_equal ["www"], shown["settings"]["hostmanager"]["aliases"]
    assert_equal "leave", shown["on_destroy"].first["provisioners"].first["inline"]
    assert_empty shown["provisioners"]
  end
end
