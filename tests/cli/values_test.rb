# frozen_string_literal: true

require_relative "../support/fake_test"

class ValuesTest < FakeTest
  # The stage :make runs `script` on "a"; the stage :use, on line 4, is `reader` on "b".
  def pass(script, reader, options = "", on: "a")
    vagrantfile(<<~RUBY)
      machines(config, "a", "b")
      config.stage(:make, on: #{on.inspect}) { config.vm.provision "shell", inline: #{script.inspect}#{options} }
      config.stage(:use, on: "b") { config.vm.provision "shell", #{reader} }
    RUBY
  end

  def test_every_kind_of_reference_arrives
    pass('printf \'{"n": [1, "%s"]}\' "$VPROV_MACHINE" >"$VPROV_OUT/x.json"', <<~'RUBY', on: %w[a b])
      inline: 'printf "%s\n" "$@" "$(cat "$VPROV_IN/all")" >>"$JOURNAL"',
      args: [config.output(:make, "x.json", from: "b")["n"], config.address("a"), config.addresses(/./),
             config.outputs(:make, "x.json").apply { |all| all.keys.join("+") }],
      inputs: { "all" => { "first" => config.output(:make, "x.json", from: "a")["n"][1] } }
    RUBY
    assert_equal ['[1,"b"]', "192.0.2.1", '{"a":"192.0.2.1","b":"192.0.2.2"}', "a+b", '{"first":"a"}'], ran("up")
  end

  def test_literals_expand_as_in_vagrant_and_cannot_open_up_a_reference
    pass('echo \'$(touch hacked)\' >"$VPROV_OUT/x"', <<~'RUBY')
      inline: 'echo "$A $B" >>"$JOURNAL"', env: { "A" => "$VPROV_STAGE", "B" => config.output(:make, "x") }
    RUBY
    assert_equal ["use $(touch hacked)"], ran("up")
    edit('"$VPROV_STAGE"', '"\\\\", "C" => "\\\\"')
    vprov("provision")
    refute_path_exists guest_file("b", "hacked")
  end

  def test_outputs_are_stored_as_they_are_and_replaced_only_on_success
    pass('printf "\\0\\377\\n" >>"$VPROV_OUT/x"; [ ! -e fail ]', 'inline: "true"')
    vprov!("up")
    vprov!("provision")
    FileUtils.touch(guest_file("a", "fail"))
    assert_refused vprov("provision")
    assert_equal "\0\xFF\n".b * 2, vprov!("output", "make", "x").out.b
    assert_equal "make  x  a\n", vprov!("output").out
    assert_refused vprov("output", "mkae"), "Did you mean 'make'?"
  end

  def test_faults_in_a_value_name_the_stage_the_machine_and_the_line
    { 'output(:make, "none")' => "nobody wrote the output 'none' in the stage 'make'",
      'output(:make, "bad.json")' => "'bad.json' of the stage 'make' on 'a' is not valid JSON",
      'output(:make, "x.json")["gone"]' => "gone",
      'output(:make, "x.json").apply { raise "boom" }' => "boom",
      'output(:make, "big")' => "inputs:" }.each do |reference, message|
      pass('cd "$VPROV_OUT"; echo {} >x.json; echo {x >bad.json; head -c 200000 /dev/zero | tr "\\0" x >big',
           "inline: 'true', env: { X: config.#{reference} }")
      assert_refused vprov("up"), message, "on 'b' in the stage 'use'", "Vagrantfile:4"
    end
  end

  def test_several_writers_need_from
    pass('echo 1 >"$VPROV_OUT/x"', "inline: 'true', env: { X: config.output(:make, 'x') }", on: %w[a b])
    assert_refused vprov("up"), "several machines wrote the output 'x' in the stage 'make': a, b", "from:"
  end

  def test_secrets_show_nowhere_but_in_the_output_command
    pass(%(set -x; t=$(echo terces-eht | rev); echo "{\\"id\\": \\"$t\\"}" >"$VPROV_OUT/t.json"), <<~'RUBY', ", sensitive: true")
      inline: 'set -x; echo "$T" "$U" >kept; cat "$VPROV_IN/t"', inputs: { t: config.output(:make, "t.json") },
      env: { T: config.output(:make, "t.json")["id"], U: config.output(:make, "t.json").apply { |t| t["id"].upcase } }
    RUBY
    shown = vprov!("up", "--debug").text + vprov!("exec", "b", "--", "cat kept").text + vprov!("logs").text +
            vprov!("plan").text
    assert_includes shown, "***** *****"
    refute_match(/the-secret/i, shown)
    assert_equal "the-secret THE-SECRET\n", File.read(guest_file("b", "kept"))
    assert_includes vprov!("output", "make", "t.json").out, "the-secret"

    stored = Dir.glob("#{env['XDG_STATE_HOME']}/vprov/**/*")
    assert_empty(stored.reject { |path| File.stat(path).mode.nobits?(0o077) })
    assert_equal %w[action_provision id], Dir["#{dir}/.vagrant/**/*"].select { File.file?(_1) }.map { File.basename(_1) }.uniq.sort
  end

  def test_what_the_file_calls_sensitive_is_masked_everywhere
    vagrantfile('config.vagrant.sensitive = ["hunter2"]; config.vm.provision "shell", inline: "echo is hunter2"')
    assert_equal ["is *****"] * 2, (vprov!("up").out + vprov!("exec", "--", "echo is hunter2").out).scan(/is .*/)
  end

  def test_a_kept_token_outlives_its_machine_but_not_the_cluster
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b")
      config.stage(:token, on: "a", rerun: false, keep: true) { note(config, "made", 'echo $$ >"$VPROV_OUT/t"') }
      config.stage(:join) { note(config, "joined", env: { T: config.output(:token, "t") }) }
    RUBY
    vprov!("up")
    token = vprov!("output", "token", "t").out
    vprov!("destroy", "-f", "a")
    assert_equal ["a joined"], ran("up")
    assert_equal token, vprov!("output", "token", "t").out
    vprov!("destroy", "-f", "a")
    vprov!("destroy", "-f", "b")
    assert_empty vprov!("output").out
    assert_includes ran("up"), "a made"
  end

  def test_a_kept_token_passes_to_the_next_machine_in_line
    vagrantfile(<<~'RUBY')
      names = %w[a b]
      machines(config, *names)
      config.stage(:token, on: names.first, rerun: false, keep: true) { note(config, "made", 'echo $$ >"$VPROV_OUT/t"') }
      config.stage(:join) { note(config, "joined", env: { T: config.output(:token, "t") }) }
    RUBY
    vprov!("up")
    token = vprov!("output", "token", "t").out
    vprov!("destroy", "-f", "a")
    edit("%w[a b]", "%w[b c]")
    assert_equal ["c joined"], synced
    assert_equal token, vprov!("output", "token", "t").out
  end

  def test_what_is_taken_from_a_secret_is_masked_in_its_own_step_however_short
    pass(%(echo '{"pin": 4821}' >"$VPROV_OUT/t.json"; echo "pin 4821"),
         'inline: "true", env: { P: config.output(:make, "t.json")["pin"] }', ", sensitive: true")
    assert_includes vprov!("up").out, "| pin *****"
  end

  def test_a_literal_secret_is_masked_before_its_step_and_after_its_failure
    vagrantfile('config.vm.provision "shell", inline: "echo hunter2"
                 config.vm.provision "shell", inline: "false", env: { P: "hunter2" }, sensitive: true')
    refute_includes vprov("up").text + vprov!("exec", "--", "echo hunter2").out, "hunter2"
  end

  def test_scripts_work_as_people_save_them
    write("my scripts/é.sh", "\uFEFF#!/bin/sh\r\nif true; then\r\n  echo \"é $1\" >>\"$JOURNAL\"\r\nfi")
    vagrantfile('config.vm.provision "shell", path: "my scripts/é.sh", args: ["a b"]')
    assert_equal ["é a b"], ran("up")
  end

  def test_uploads_follow_the_rules_for_slashes
    write("a/sub/x 'y'", "\0\xFF-".b * 100_000)
    File.chmod(0o750, write("a/run", "-n %s"))
    destinations = { "a" => "b", "a/" => "~/c/", "a/." => "$HOME/d/", "a/run" => "e $(f)/" }
    vagrantfile(destinations.map { |from, to| "config.vm.provision 'file', source: '#{from}', destination: '#{to}'\n" }.join)
    vprov!("up")
    ["b/run", "c/a/run", "d/run", "e $(f)/run"].each { |name| assert_equal "-n %s", File.read(guest_file("default", name)) }
    assert_equal 0o750, File.stat(guest_file("default", "b/run")).mode & 0o777
    assert FileUtils.identical?("#{dir}/a/sub/x 'y'", guest_file("default", "d/sub/x 'y'"))
  end

  def test_a_guest_cannot_drive_the_terminal_and_a_daemon_does_not_hold_its_step
    vagrantfile(%(config.vm.provision "shell", inline: 'sleep 20 & printf "a\\\\033[2Jb\\\\007c\\\\r\\\\nno newline"'))
    assert_match(/\| abc\n.*\| no newline\n/, vprov!("up").out)
  end
end
