# frozen_string_literal: true

require "yaml"
require_relative "../support/stand_in_test"

class SaltTest < StandInTest
  PILLAR = { "db" => { "port" => 5432, "password" => "pillar-S3CRET" }, "motto" => "größe $HOME" }.freeze
  FAILED_STATE = "local:\n      Result: False\n\nSummary for local\n\e[0;32mSucceeded: 1\e[0m\n\e[0;31mFailed:    1\e[0m"
  FILE_LISTS = "/var/cache/salt/minion/file_lists/roots"

  def setup
    super
    FileUtils.cp(STAND_IN, "#{dir}/bootstrap.sh")
  end

  def test_the_same_files_and_commands_arrive_as_under_vagrant
    write_all("salt/minion" => "\u{feff}file_client: local\r\n# 100% \\n it's\r\n", "salt/key/minion.key" => "minion-S3CRET\n",
              "salt/key/minion.pub" => "public\n", "etc/master" => "worker_threads: 3\n", "etc/grains" => "role: é\n",
              "keys/master.pem" => "master-S3CRET\n", "keys/master.pub" => "m\n", "keys/a b.pub" => "a\n")
    stand_in_vagrantfile(<<~'RUBY', sshd: true)
      config.vm.provision :salt do |salt|
        salt.bootstrap_script = "bootstrap.sh"
        salt.bootstrap_options = "-P -p 'a b'"
        salt.masterless = salt.run_highstate = salt.verbose = true
        salt.minion_id = "alone"
        salt.grains_config = "etc/grains"
        salt.install_type = "git"
        salt.install_args = "v3006"
        salt.python_version = 3
        salt.salt_call_args = ["--state-output=terse", "saltenv='my env'"]
        salt.pillar("db" => { "port" => 5432 }, "motto" => "größe $HOME")
        salt.pillar("db" => { password: "pillar-S3CRET" })
      end
      config.vm.provision :salt, bootstrap_script: "bootstrap.sh", master_config: "etc/master", verbose: true,
        master_key: "keys/master.pem", master_pub: "keys/master.pub", seed_master: { "web" => "keys/a b.pub" },
        install_master: true, install_syndic: true, no_minion: true, temp_config_dir: "/var/tmp",
        run_highstate: true, run_overstate: true, orchestrations: ["one", "two saltenv=dev"],
        colorize: true, log_level: "info", salt_args: ["-t 9"], install_type: "stable", version: "3006.9"
      config.vm.provision :salt, bootstrap_script: "bootstrap.sh", always_install: true, run_highstate: true,
        minion_json_config: '{"master": "salt", "db_password": "json-S3CRET"}'
    RUBY
    expected = calls_under_vagrant
    printed = vprov!("up").text
    actual = calls
    assert_no_secret actual, printed
    assert_empty actual.flat_map(&:public).grep(/\.pem/)
    assert_empty inside("ls -A /tmp /var/tmp").split.grep(/minion|master|grains|salt/)

    # The pillar comes on standard input, where the options have to be repeated.
    pillar = expected[1].arguments.delete(expected[1].arguments.grep(/\Apillar=/).first)
    assert_equal PILLAR, JSON.parse(pillar.delete_prefix("pillar="))
    assert_equal [pillar, *expected[1].arguments.drop(1)], actual[1].input
    expected[1].arguments << "--args-stdin"
    # JSON settings come as a file.
    flag, json = expected[-3].arguments.shift(2)
    assert_equal ["-j", JSON.parse(json)], [flag, YAML.load(actual[-3].files.delete("/tmp/minion"))]
    expected[-3].files.delete("/tmp/minion")

    assert_equal 13, expected.size
    assert_equal(*[expected, actual].map { |all| all.map { |call| call.to_h.slice(:program, :arguments, :user, :files) } })
  end

  def test_a_failed_state_fails_the_step_whatever_the_status
    stand_in_vagrantfile("config.vm.provision :salt, masterless: true, run_highstate: true")
    reply("salt-call", 0, "      Result: True\n     Changes:\n              Failed:    3\nSucceeded: 1\nFailed:    0")
    refute_includes vprov!("up").text, "Succeeded"
    assert_equal ["curl", "installer", "salt-call"], calls.map(&:program)

    { FAILED_STATE => "Result: False", "local:\n    Data failed to compile:" => "Data failed to compile",
      "web:\n    Minion did not return. [No response]" => "Minion did not return",
      '{"local": {"a": {"result": false}}}' => '"result": false' }.each do |text, said|
      reply("salt-call", 0, text)
      assert_refused vprov("provision"), "could not apply the highstate (it exited with 0, but said: #{said}"
    end
    reply("salt-call", 2, "the reason")
    assert_refused vprov("provision"), "could not apply the highstate (status 2)", "the reason"
  end

  def test_a_pipe_among_the_arguments_hides_no_failure
    stand_in_vagrantfile(<<~RUBY)
      config.vm.provision :salt, bootstrap_script: "bootstrap.sh", masterless: true, run_highstate: true,
                                 pillar_data: { "port" => 80 }, salt_call_args: ["| grep Total"],
                                 install_master: true, orchestrations: ["deploy | tail -n 1"]
    RUBY
    reply("salt-call", 2, "#{FAILED_STATE}\nTotal states run: 2")
    assert_refused vprov("up"), "could not apply the highstate (status 2)", "Total states run: 2"
    reply("salt-call", 0, "nothing that grep finds")
    assert_refused vprov("provision"), "could not apply the highstate (status 1)"
    reply("salt-call", 0, "Total states run: 2")
    reply("salt-run", 3, "#{FAILED_STATE}\nTotal states run: 2")
    assert_refused vprov("provision"), "could not orchestrate deploy (status 3)"
  end

  # Salt 3006.0 printed each of these, and exited with 0.
  def test_a_master_fails_the_step_on_what_real_salt_only_prints
    stand_in_vagrantfile("config.vm.provision :salt, bootstrap_script: 'bootstrap.sh', install_master: true, " \
                         "no_minion: true, run_highstate: true, run_overstate: true")
    reply("salt-run", 0, "'state.over' is not available.")
    assert_refused vprov("up"), "could not run the overstate (it exited with 0", "Replace run_overstate with orchestrations"
    reply("salt-run", 0, "\nPassed invalid arguments: Pillar data must be formatted as a dictionary\n\nUsage:")
    assert_refused vprov("provision"), "but said: Passed invalid arguments"

    edit(", run_overstate: true", "")
    { "Salt request timed out. The master is not responding." => "Salt request timed out",
      "m1:\n    ERROR executing 'state.highstate': Pillar data must be" => "ERROR executing",
      "m1: {'test_|-x_|-x_|-fail_without_changes': {'name': 'x', 'result': False}}" => "'result': False",
      %({\n    "m1": [\n        "Rendering SLS 'base:app' failed"\n    ]\n}) => %("m1": [ "Rendering SLS),
      %(m1:\n- "Rendering SLS 'base:app' failed") => %(m1: - "Rendering SLS) }.each do |text, said|
      reply("salt", 0, text)
      assert_refused vprov("provision"), "could not apply the highstate (it exited with 0, but said: #{said}"
    end
  end

  def test_a_master_asks_again_for_a_minion_that_is_still_connecting
    stand_in_vagrantfile("config.vm.provision :salt, bootstrap_script: 'bootstrap.sh', install_master: true, " \
                         "no_minion: true, run_highstate: true")
    silent = ->(times) { times.times { |n| reply("sync_all.#{n}", 1, "m2:\n    Minion did not return. [Not connected]") } }
    asked = -> { calls.select { |call| call.program == "salt" }.map { |call| call.arguments[1] } }
    silent.call(2)
    vprov!("up")
    assert_equal [*["saltutil.sync_all"] * 3, "state.highstate"], asked.call
    silent.call(3)
    assert_refused vprov("provision"), "could not sync Salt's modules (status 1)", "take it out of this one's seed_master"
    assert_equal ["saltutil.sync_all"] * 3, asked.call
  end

  def test_a_master_sees_new_files_and_drops_only_the_keys_that_vprov_no_longer_seeds
    write("key.pub", "key\n")
    stand_in_vagrantfile(<<~RUBY)
      master = { bootstrap_script: "bootstrap.sh", install_master: true, no_minion: true }
      config.vm.provision :salt, **master, seed_master: ["stays", "it's gone", "renewed"].to_h { |name| [name, "key.pub"] }
      config.vm.provision :salt, **master, seed_master: { "second" => "key.pub" }
    RUBY
    vprov!("up")
    assert_equal "fileserver_list_cache_time: 0", inside("cat /etc/salt/master.d/*")
    inside("cd /etc/salt/pki/master/minions; echo key >by-hand; echo other >renewed")
    edit(%(, "it's gone", "renewed"), "")
    edit("no_minion: true", "no_minion: true, master_json_config: { fileserver_list_cache_time: 60 }")
    assert_includes vprov!("sync", "--yes").text, "Withdrawing the key of it's gone"
    assert_equal %w[by-hand renewed second stays], inside("ls /etc/salt/pki/master/minions").lines(chomp: true)
    assert_empty inside("ls /etc/salt/master.d")
  end

  def test_a_masterless_run_masks_pillar_files_and_is_not_misled_by_the_log_or_old_lists
    write_all("pillar/db/init.sls" => <<~SLS, "pillar/broken.sls" => "\u{feff}a: [\r\n  api_token: broken-S3CRET # old\r\n")
      {% set admin_password = 'jinja-S3CRET' %}
      colour: crimson
      PasswordAuthentication: 'on'
      secrets:
        host: {{ grains.id }}
        nested: nested-S3CRET
      {% if grains.id == 'a' %}
      password: first-S3CRET
      {% else %}
      password: second-S3CRET
      {% endif %}
      private_key: |
        block-S3CRET
    SLS
    stand_in_vagrantfile(<<~RUBY)
      config.vm.synced_folder "pillar", "/srv/pillar"
      config.vm.provision :shell, inline: "mkdir -p #{FILE_LISTS}; touch #{FILE_LISTS}/base.p"
      config.vm.provision :salt, bootstrap_script: "bootstrap.sh", masterless: true, run_highstate: true, verbose: true,
                                 grains_config: "grains", salt_call_args: ["| tee /copy"]
    RUBY
    write("grains", "api_token: grain-S3CRET\n")
    secrets = %w[jinja nested first second block broken grain].map { |kind| "#{kind}-S3CRET" }.join(" ")
    reply("salt-call", 0, "2>[DEBUG   ] stdout: checks\n2>Failed: 3\n  +crimson #{secrets}\nSucceeded: 1\nFailed:    0")
    printed = vprov!("up").text
    assert_includes printed, "+crimson *****"
    assert_no_secret calls, printed
    assert_empty inside("ls #{FILE_LISTS}")
    assert_includes inside("cat /copy"), "+crimson"
  end

  # A minion's diff shows what its master's highstate has written in an earlier command.
  def test_the_passwords_of_a_step_that_does_not_run_are_masked_too
    stand_in_vagrantfile(<<~RUBY)
      highstate = { bootstrap_script: "bootstrap.sh", run_highstate: true, verbose: true }
      config.vm.define "master" do |master|
        master.vm.provision :salt, **highstate, install_master: true, no_minion: true,
          pillar_data: { "password" => "pillar-S3CRET", "peer" => config.address("minion") },
          master_json_config: { api_token: "json-S3CRET" }
      end
      config.vm.define("minion") { |minion| minion.vm.provision :salt, **highstate }
    RUBY
    reply("salt-call", 0, "  -old pillar-S3CRET json-S3CRET\nSucceeded: 1\nFailed:    0")
    printed = vprov!("up", "minion").text
    assert_includes printed, "-old ***** *****"
    assert_no_secret calls("minion"), printed
  end

  def test_a_file_of_the_users_is_never_replaced
    write_all("minion" => "mine", "salt/minion" => "id: a\n")
    stand_in_vagrantfile("config.vm.provision :salt, bootstrap_script: 'bootstrap.sh', temp_config_dir: '/vagrant'")
    assert_refused vprov("up"), "/vagrant/minion is in the way", "temp_config_dir"
    assert_equal ["mine", []], [File.read("#{dir}/minion"), Dir.glob(".vprov-*", base: dir)]
  end

  def test_a_cached_highstate_gives_no_machine_the_scratch_machines_identity
    write("states/top.sls", "base: {}\n")
    stand_in_vagrantfile(<<~RUBY)
      config.vm.synced_folder "states", "/srv/salt"
      config.stage :base, cache: true do
        config.vm.provision :salt, bootstrap_script: "bootstrap.sh", masterless: true, run_highstate: true
        config.vm.provision :shell, inline: "cp /srv/salt/top.sls /seen"
      end
    RUBY
    vprov!("up")
    assert_equal %w[bootstrap_salt.sh salt-call], calls.map(&:program)
    assert_equal "base: {}", inside("cat /seen; find /etc/salt -type f")
  end

  # Salt 3006.0 hung on a SIGTERM that came three seconds after its start.
  def test_a_minion_is_stopped_before_the_bootstrap_script_and_never_after_it
    write_all("bootstrap.sh" => "#!/bin/sh\necho bootstrap >>/events; [ ! -e /broken ]\n", "service" => <<~SH)
      #!/bin/sh
      case $2 in
        status) [ ! -e /stopped ]; exit ;;
        stop) touch /stopped ;;
        start) rm -f /stopped ;;
      esac
      echo "$2" >>/events
    SH
    stand_in_vagrantfile(<<~RUBY)
      config.vm.provision :shell, inline: "for name in service salt-minion salt-call; do install /vagrant/service /usr/sbin/$name; done"
      config.vm.provision :salt, bootstrap_script: "bootstrap.sh", minion_json_config: { id: "m" }, master_id: "east"
    RUBY
    events = -> { inside("cat /events; rm /events").split }
    vprov!("up")
    assert_equal %w[stop bootstrap start], events.call
    vprov!("provision")
    assert_equal %w[bootstrap], events.call

    edit("east", "west")
    inside("touch /broken")
    assert_refused vprov("provision"), "could not configure Salt"
    inside("rm /broken")
    vprov!("provision")
    assert_equal %w[stop bootstrap bootstrap start], events.call
  end

  def test_sync_moves_only_the_minions_whose_master_has_changed
    write_all("east/top.sls" => "", "west/top.sls" => "", "key.pub" => "key\n")
    stand_in_vagrantfile(<<~'RUBY')
      moved = 0..0
      config.stage :masters do
        %w[east west].each do |name|
          config.vm.define name do |master|
            master.vm.synced_folder name, "/srv/salt"
            master.vm.provision :salt, bootstrap_script: "bootstrap.sh", install_master: true, no_minion: true,
                                       seed_master: { "m1" => "key.pub" }
          end
        end
      end
      config.stage :minions do
        (1..3).each do |number|
          address = config.address(moved.cover?(number) ? "west" : "east")
          config.vm.define "m#{number}" do |minion|
            minion.vm.provision :salt, bootstrap_script: "bootstrap.sh", run_highstate: true do |salt|
              number == 2 ? salt.master_id = address : salt.minion_json_config = { master: address }
            end
          end
        end
      end
    RUBY
    machines = %w[east west m1 m2 m3]
    synced = -> { vprov!("sync", "--yes") && machines.to_h { |name| [name, calls(name)] }.reject { |_, own| own.empty? } }
    key = "/etc/salt/pki/minion/minion_master.pub"
    vprov!("up")
    machines.each { |name| inside("rm /calls; mkdir -p #{File.dirname(key)}; touch #{key}", name) }
    assert_empty synced.call

    edit("0..0", "1..2")
    seen = synced.call
    west = inside("getent hosts west", "m1").split.first
    assert_equal %w[m1 m2], seen.keys
    assert_equal({ "master" => west }, YAML.load(seen["m1"].first.files["/tmp/minion"]))
    assert_equal "master: #{west}", inside("cat /etc/salt/minion.d/*", "m2")
    assert_equal(["", "", key], %w[m1 m2 m3].map { |name| inside("find /etc/salt -name '*.pub'", name) })

    write_all("east/top.sls" => "base: {}\n", "key.pub" => "new\n")
    assert_equal %w[m3], synced.call.keys
    assert_equal "new", inside("cat /etc/salt/pki/master/minions/m1", "west")
    write("west/web.sls", "")
    assert_equal %w[m1 m2], synced.call.keys
  end

  def test_a_master_with_an_rsync_folder_gets_the_states_that_its_minions_apply
    write("states/top.sls", "old\n")
    stand_in_vagrantfile(<<~RUBY, sshd: true)
      config.vm.define("salt") { |master| master.vm.synced_folder "states", "/srv/salt", type: "rsync" }
      %w[m1 m2].each { |name| config.vm.define name }
      salt = ->(**options) { config.vm.provision :salt, bootstrap_script: "bootstrap.sh", **options }
      config.stage(:master, on: "salt") { salt.call(install_master: true, no_minion: true) }
      config.stage(:minions, on: /^m/) { salt.call(run_highstate: true) }
    RUBY
    vprov!("up")
    write("states/top.sls", "newer\n")
    vprov!("sync", "--yes")
    assert_equal "newer", inside("cat /srv/salt/top.sls", "salt")
  end
end
