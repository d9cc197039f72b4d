# frozen_string_literal: true

require_relative "../support/project_test"

# `vprov config --json`: finding the file, and what it shows beyond Vagrant's own settings.
class ConfigTest < ProjectTest
  def config(*words, **options) = JSON.parse(vprov!("config", "--json", *words, **options).out)
  def machine(*words, **options) = config(*words, **options)["machines"].first

  def at_home(body)
    write("home/Vagrantfile", "Vagrant.configure('2') { |config| #{body} }")
    env["VAGRANT_HOME"] = "#{dir}/home"
  end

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

  def test_no_password_is_printed_wherever_it_stands
    vagrantfile <<~'RUBY'
      secret = { sensitive: true, inline: "true", args: ["S3CRET"], env: { "A" => "S3CRET", "B" => 7_531_594 },
                 inputs: { "a.json" => { "list" => ["S3CRET"] } } }
      config.vagrant.sensitive = ["listed-S3CRET", 8_642_975]
      config.ssh.password = config.winrm.password = "S3CRET"
      config.vm.box_url = "https://ann:S3CRET@127.0.0.1:9/a.box"
      config.vm.box_download_options = { header: "X-Login: S3CRET" }
      config.proxy.http = "http://ann:S3CRET@127.0.0.1:9"
      config.vm.synced_folder ".", "/a", smb_password: "S3CRET", mount_options: ["ro", "password=S3CRET"]
      config.vm.synced_folder ".", "/b", smb_password: "S3CRET", disabled: true
      config.vm.provider "docker" do |docker|
        docker.username = "kept-user"
        docker.password = "S3CRET"
        docker.env = { "POSTGRES_PASSWORD" => "S3CRET", "PORT" => "kept-port" }
        docker.create_args = ["-e", "API_TOKEN=S3CRET"]
        docker.build_args = ["--secret", "S3CRET", "--label", "kept-label"]
      end
      config.vm.provider("libvirt") { |libvirt| libvirt.password = libvirt.graphics_passwd = "S3CRET" }
      config.vm.provider("virtualbox") { |vb| vb.customize ["modifyvm", :id, "--vrdeproperty", "VNCPassword=S3CRET"] }
      config.vm.provider("aws") { |aws| aws.user_data = "S3CRET" }
      %w[shell wait host].each { |type| config.vm.provision type, secret }
      config.vm.provision "shell", secret.merge(sensitive: "yes", args: "S3CRET")
      config.vm.provision "shell", inline: "true", env: { "listed-S3CRET" => 8_642_975 }
      config.stage(:one) { config.vm.provision "shell", inline: "true" }
      config.on_error(:one) { config.vm.provision "shell", secret }
      config.on_destroy(:one) { config.vm.provision "shell", secret }
      config.trigger.after :up, run_remote: secret, run: { inline: "true", env: { "GH_TOKEN" => "S3CRET" } }
      config.vm.provision("docker") { |docker| docker.post_install_provision "shell", secret }
      config.vm.provision "chef_solo", json: { db: { rootPass: "S3CRET" } }
      config.vm.provision "ansible", playbook: "site.yml", vault_password_file: "kept-file",
        extra_vars: { db: { admin_password: "S3CRET", api_key: ["S3CRET"], name: "kept-name" } },
        host_vars: { "default" => "a=1 ansible_become_pass='x S3CRET'" },
        groups: { "all:vars" => { "ansible_ssh_pass" => "S3CRET" } }, raw_arguments: ["-e", '{"token": "S3CRET"}']
    RUBY
    text = vprov!("config").text
    assert_empty text.lines.grep(/S3CRET|7531594|8642975/)
    assert_equal %w[file label name port user], text.scan(/kept-(\w+)/).flatten.uniq.sort
  end

  def test_a_common_word_as_a_password_is_masked_only_where_it_is_one
    vagrantfile 'config.ssh.password = "vagrant"'
    assert_equal %w[***** /vagrant], [machine["settings"]["ssh"]["password"], machine["synced_folders"][0]["guest"]]
  end

  def test_what_a_file_does_only_for_up_waits_for_as_up
    vagrantfile 'File.write("made", "") if ARGV.first == "up"; config.vm.box = ARGV.join(" ")'
    assert_equal "config --json", machine["box"]
    refute_path_exists "#{dir}/made"
    assert_equal "up --provider docker", machine("--as", "up", "--provider", "docker")["box"]
    assert_path_exists "#{dir}/made"
    assert_refused vprov("config", "--as", "upp"), "not a command", "'up'"
  end

  def test_steps_are_listed_as_they_will_run
    vagrantfile <<~RUBY
      config.vm.provision "b", type: "shell", inline: "true"
      config.vm.provision "a", type: "wait", inline: "true", before: "b", retries: 2, watch: "*.c"
      config.proxy.http = "http://127.0.0.1:9"
    RUBY
    assert_equal({ "default" => ["proxy settings", "a", "b"] }, steps_by_machine("name"))
    assert_equal [60, 0.25, 2, ["*.c"], "b"],
                 machine["provisioners"][1].values_at("timeout", "interval", "retries", "watch", "before")
  end

  def test_a_file_for_virtualbox_keeps_its_override_unless_it_knows_the_provider
    file = 'config.vm.provider("virtualbox") { |_, override| override.vm.box = "own" }'
    at_home 'config.vm.provider("libvirt") { |libvirt| libvirt.driver = "qemu" }'
    vagrantfile file
    assert_equal %w[libvirt own], machine.values_at("provider", "box")
    assert_equal "own", machine("--provider", "docker")["box"]
    %w[libvirt docker].each do |provider|
      vagrantfile "#{file}; config.vm.provider '#{provider}'"
      assert_nil machine("--provider", provider)["box"]
    end
  end

  def test_asking_for_virtualbox_counts_as_unset
    vagrantfile 'config.vm.provider("docker") { |docker| docker.image = "a" }'
    assert_equal "docker", machine("--provider", "virtualbox")["provider"]
    assert_equal "docker", machine(env: { "VAGRANT_DEFAULT_PROVIDER" => "virtualbox" })["provider"]
    assert_includes vprov!("validate", "--provider", "virtualbox").text, "--provider names virtualbox"
  end

  def test_a_block_in_the_home_file_chooses_only_for_projects_that_do_not
    at_home 'config.vm.provider("libvirt") { |libvirt| libvirt.driver = "qemu" }'
    vagrantfile 'config.vm.define("a") { |a| a.vm.provider("docker") { |docker| docker.image = "a" } }'
    assert_equal "docker", machine["provider"]
    at_home 'config.vm.provider("docker") { |docker| docker.image = "a" }'
    vagrantfile ""
    assert_equal "docker", machine["provider"]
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
