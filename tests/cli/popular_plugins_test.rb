# frozen_string_literal: true

require_relative "../support/fake_test"

class PopularPluginsTest < FakeTest
  HOSTS = "127.0.0.1 localhost\n"

  def setup
    super
    env["VPROV_HOSTS_FILE"] = write("../hosts", HOSTS)
  end

  def test_hostmanager_adds_aliases_and_leaves_the_workstation_alone_unless_asked
    vagrantfile(<<~RUBY)
      config.hostmanager.enabled = true
      found = Vagrant.has_plugin?("HostManager") && defined?(VagrantPlugins::HostManager)
      config.vm.define("a") { |a| a.hostmanager.aliases = %w[www.test api.test] if found }
      config.vm.define "b"
      config.vm.provision :hostmanager
    RUBY
    vprov!("up")
    assert_includes File.read(guest_file("b", "hosts")), "192.0.2.1 a www.test api.test\n"
    assert_equal HOSTS, File.read(env["VPROV_HOSTS_FILE"])

    edit("enabled = true", "manage_host = true")
    vprov!("up")
    assert_match(/\A#{HOSTS}# vprov \h+: begin\n192.0.2.1 a www.test api.test # a\n192.0.2.2 b # b\n# vprov \h+: end\n\z/o,
                 File.read(env["VPROV_HOSTS_FILE"]))
    vprov!("destroy", "-f", "a")
    refute_includes File.read(env["VPROV_HOSTS_FILE"]), "www.test"
    File.delete("#{dir}/Vagrantfile")
    vprov!("destroy", "-f")
    assert_equal HOSTS, File.read(env["VPROV_HOSTS_FILE"])
  end

  def test_hosts_adds_entries_and_reload_restarts
    vagrantfile(<<~RUBY)
      config.vm.provision(:hosts) { |h| h.sync_hosts = true; h.add_host "192.0.2.99", %w[far far.test] }
      config.vm.provision :reload
    RUBY
    assert_refused vprov("up", env: { "FAKE_FAIL" => "halt default" }), "refuses to halt"
    vprov!("up")
    assert_includes File.read(guest_file("default", "hosts")), "192.0.2.99 far far.test\n"
  end

  def test_the_names_that_0_3_0_stored_with_a_machine_outlive_its_lines_in_the_file
    vagrantfile('config.vm.define "a"; config.vm.define "b", autostart: false')
    vprov!("up")
    file = Dir["#{env['XDG_STATE_HOME']}/vprov/*/machines/a/machine.json"].first
    state = JSON.load_file(file)
    spec = state["instance"]["spec"]
    spec.delete("etc_hosts")
    spec["vm"]["values"] = [["aliases", ["www"], "Vagrantfile:2"], ["extra_hosts", ["192.0.2.99 far"], "Vagrantfile:3"]]
    File.write(file, JSON.generate(state))
    edit('config.vm.define "a"; ', "")
    vprov!("up", "b")
    assert_includes File.read(guest_file("b", "hosts")), "192.0.2.1 a www\n"
    assert_includes File.read(guest_file("a", "hosts")), "192.0.2.99 far\n"
    assert_equal %w[www], JSON.load_file(file).dig("instance", "spec", "etc_hosts", "aliases")
  end

  def test_env_reads_dotenv_files_as_people_save_them
    text = "\uFEFF# comment\nexport A=one # why\nB=\"$A\\ntwo\"\nC='$A'\nHOME=/nowhere"
    vagrantfile('config.env.enable; File.write("seen", ENV.values_at("A", "B", "C", "HOME").join("|"))')
    ["\n", "\r\n", "\r"].each do |line_end|
      write(".env", text.gsub("\n", line_end))
      vprov!("validate")
      assert_equal "one|one\ntwo|$A|#{env.fetch("HOME", Dir.home)}", File.read("#{dir}/seen")
    end
    write(".env", text.encode("UTF-16LE"))
    assert_refused vprov("validate"), ".env", "UTF-16"
  end

  def test_disksize_is_the_primary_disk
    vagrantfile('config.disksize.size = "2GB"')
    vprov!("up")
    stored = JSON.parse(File.read(Dir["#{env['XDG_STATE_HOME']}/vprov/*/machines/default/machine.json"].first))
    assert_equal [["size", 2 << 30, "Vagrantfile:2"], ["primary", true, "Vagrantfile:2"]],
                 stored.dig("instance", "spec", "disks", 0, "options", "values")
  end

  def test_files_that_ask_for_them_load_and_needless_settings_are_named
    vagrantfile(<<~RUBY)
      config.vagrant.plugins = %w[vagrant-reload vagrant-libvirt]
      require "vagrant-hostmanager"
      raise "missing" unless Vagrant.has_plugin?("vagrant-disksize") && !Vagrant.has_plugin?("vagrant-aws")
      config.vbguest.auto_update = false
      config.cache.scope = :box
    RUBY
    assert_equal ["Vagrantfile:5: config.vbguest is not needed", "Vagrantfile:6: config.cache is not needed"],
                 vprov!("validate").err.scan(/^warning: (.*?\d: [^:]*)/).flatten
  end

  def test_plugin_list_shows_each_origin
    plugin = ->(name) { "Class.new(Vagrant.plugin('2')) { name '#{name}' }\n" }
    write("#{env['XDG_DATA_HOME']}/vprov/plugins/gem-like/lib/gem-like.rb", plugin["Gem like"])
    vagrantfile("#{plugin['inline']}raise 'missing' unless Vagrant.has_plugin?('gem-like')")
    listed = vprov!("plugin", "list").out
    [/^vagrant-reload \(0.0.1, built in\)/, %r{^gem-like \(0, /.*gem-like.rb\)}, /^inline \(0, Vagrantfile:2\)/].each do |line|
      assert_match line, listed
    end
    vprov!("plugin", "install", "vagrant-reload")
    assert_refused vprov("plugin", "install", "vagrant-aws"), "docs/plugins.md"
  end
end
