# frozen_string_literal: true

require_relative "../support/fake_test"
require_relative "../support/file_server"

class SyncTest < FakeTest
  def reasons = planned_steps.reject { |step| step["runs"] == "no" }.map { |step| step.values_at("runs", "reason") }

  def test_what_a_tool_reads_in_the_guest_is_watched_behind_any_synced_folder
    %w[shared/site.yml shared/roles/a/tasks/main.yml shared/app/Dockerfile shared/manifests/default.pp main.c].each { write(_1, "") }
    vagrantfile(<<~RUBY)
      config.vm.synced_folder "shared", "/srv"
      config.vm.provision "ansible_local", provisioning_path: "/srv", playbook: "site.yml"
      config.vm.provision "puppet", manifests_path: [:vm, "/srv/manifests"]
      %w[/srv/app /vagrant].each { |path| config.vm.provision("docker") { _1.build_image path } }
    RUBY
    assert_equal [%w[shared/site.yml shared/roles/a], %w[shared/manifests], %w[shared/app], %w[main.c shared]],
                 JSON.parse(vprov!("config").out).dig("machines", 0, "provisioners").map { _1["watch"] }
  end

  def test_a_script_at_a_url_is_compared_by_content_and_no_command_needs_its_server
    server = FileServer.new
    publish = ->(word) { %w[/a /b].each { server.serve(_1, %(echo #{word}#{_1} >>"$JOURNAL")) } }
    publish["one"]
    vagrantfile(<<~RUBY)
      config.stage(:cached, cache: true) { config.vm.provision "shell", path: "#{server.url("/a")}" }
      config.stage(:plain) { config.vm.provision "shell", path: "#{server.url("/b")}" }
    RUBY
    assert_equal %w[one/a one/b], ran("up")
    publish["two"]
    server.requests.clear
    assert_equal [[], []], [ran("up"), server.requests]
    assert_equal ["the script at its URL changed"] * 2, planned_steps.map { _1["reason"] }
    assert_equal [%w[two/a two/b], []], [synced, synced]

    # As earlier releases have recorded them.
    Dir["#{env["XDG_STATE_HOME"]}/vprov/*/history/*.json"].each do |file|
      File.write(file, File.read(file).gsub(/,\s*"the script at its URL": ?"\h+"/, ""))
    end
    publish["three"]
    assert_empty synced
    publish["four"]
    assert_equal %w[four/a four/b], synced

    server.close
    [%w[plan], %w[sync --yes]].each { assert_match "cannot tell whether the script", vprov!(*_1).text }
    assert_empty journal
  end

  def test_an_edit_runs_the_rest_of_its_stage_and_what_reads_a_changed_value
    vagrantfile(<<~'RUBY')
      config.stage(:one) { note(config, "before"); note(config, "write", 'echo 1 >"$VPROV_OUT/x"'); note(config, "behind") }
      config.stage(:two) { note(config, "unrelated") }
      config.stage(:three) { note(config, "read $X", env: { X: config.output(:one, "x") }) }
    RUBY
    vprov!("up")
    edit("echo 1", "echo  1")
    assert_match(/\A1 step has changed.*\n\z/, vprov!("up").out)
    assert_equal 1, JSON.parse(vprov!("up", "--json").out.lines.last)["changed"]
    assert_equal [["certainly", "script changed"], ["certainly", "follows a changed step"], ["possibly", "if X changes"]],
                 reasons
    assert_equal ["default write", "default behind"], synced
    edit("echo  1", "echo 2")
    assert_equal ["default write", "default behind", "default read 2"], synced
    assert_empty synced
  end

  def test_inserting_moving_and_wrapping_repeat_nothing_else
    vagrantfile("note(config, 'a')\nnote(config, 'b')")
    vprov!("up")
    vagrantfile("config.stage(:x) { note(config, 'b') }\nconfig.stage(:y) { note(config, 'new') }\n" \
                "config.stage(:z) { note(config, 'a') }")
    assert_empty ran("up")
    assert_equal ["default new"], synced
  end

  def test_undoing_an_edit_runs_the_step_again_even_if_the_edit_failed
    vagrantfile("note(config, 'old')")
    vprov!("up")
    edit("old", "new")
    make_fail("default new")
    assert_refused vprov("sync", "--yes"), "To resume, run: vprov sync --yes"
    edit("new", "old")
    assert_equal ["default old"], synced
  end

  def test_a_deleted_writers_output_never_comes_back
    writers = %w[old new].map { |word| %(note(config, "#{word}", 'echo #{word} >"$VPROV_OUT/t"')) }
    file = lambda do |*steps|
      vagrantfile("config.stage(:one) { #{steps.join('; ')} }
                   config.stage(:two) { note(config, 'read $T', env: { T: config.output(:one, 't') }) }")
      synced
    end
    file.call(*writers)
    file.call(writers.last)
    assert_equal ["default other"], file.call(writers.last, "note(config, 'other')")
    assert_equal "new\n", vprov!("output", "one", "t").out
  end

  def test_files_options_and_watched_things_count
    %w[run.sh upload/x conf/deep/a.yml].each { |name| write(name, "true\n") }
    vagrantfile(<<~RUBY)
      config.stage(:script) { config.vm.provision "shell", path: "run.sh", env: { MASTER: "a" } }
      config.stage(:upload) { config.vm.provision "file", source: "upload", destination: "up" }
      config.stage(:conf, watch: "conf/**/*.yml") { note(config, "conf") }
      config.stage(:restart, watch: :conf) { note(config, "restart") }
    RUBY
    vprov!("up")
    FileUtils.touch(Dir["#{dir}/**/*"], mtime: Time.now + 5)
    assert_empty reasons
    %w[run.sh upload/y conf/b.yml].each { |name| write(name, ":\n") }
    edit('"a"', '"b"')
    assert_equal ["MASTER, script changed", "files changed", "conf/**/*.yml changed", "stage conf changed"],
                 reasons.map(&:last)
    assert_equal ["default conf", "default restart"], synced
  end

  def test_a_new_machine_gets_stored_outputs_and_changes_only_their_readers
    vagrantfile(<<~'RUBY')
      machines(config, "lb", "web1")
      config.group :web, /web/
      config.stage(:web, on: :web) { note(config, "web", 'echo "$VPROV_MACHINE" >"$VPROV_OUT/name"') }
      config.stage(:lb, on: "lb") { note(config, "lb $N", env: { N: config.outputs(:web, "name").apply(&:size) }) }
    RUBY
    vprov!("up")
    edit('"web1"', '"web1", "web2"')
    assert_equal ["web2 web", "lb lb 2"], synced
    edit('"web1", ', "")
    assert_match "'web1' is no longer in the Vagrantfile", vprov!("sync", "--yes").err
    assert_equal ["lb lb 1"], journal
    assert_includes engine, "web1"
    assert_match(/web1 +running.*no longer/, vprov!("status").out)
  end

  def test_sync_needs_a_terminal_or_yes
    vagrantfile("note(config, 'a')")
    assert_refused vprov("sync"), "no terminal", "--yes"
    assert_empty engine
  end

  def test_changed_settings_are_reported_and_left_to_reload
    vagrantfile("config.vm.provider('fake') { |f| f.memory = 1; f.image = 'x' }; note(config, 'a')")
    vprov!("up")
    edit("= 1", "= 2")
    assert_match "vprov reload default", vprov!("sync").err
    assert_empty ran("reload")
    assert_empty vprov!("sync").err
    edit("'x'", "'y'")
    assert_match "vprov destroy default", vprov!("sync").err
    assert_refused vprov("reload", "--force"), "--yes"
    assert_equal ["default a"], ran("reload", "--yes")
  end

  def test_names_stay_text_in_every_format
    vagrantfile(%(config.stage('a "b" \\\\ <c> [d]') { note(config, "x", name: 'e"; f --> g') }))
    assert_equal ['a "b" \\ <c> [d]', 'e"; f --> g'], planned_steps.first.values_at("stage", "label")
    dot = vprov!("plan", "--format", "dot").out
    assert_includes dot, 'label="a \\"b\\" \\\\ <c> [d]"'
    assert_match(/n\d+ -> n\d+/, dot)
    assert_includes vprov!("plan", "--format", "mermaid").out, '["default<br>e#34;#59; f --#62; g"]'
    assert_empty engine
  end
end
