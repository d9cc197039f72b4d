# frozen_string_literal: true

require "rexml/document"
require_relative "../support/fake_test"

# `config.test` and `vprov test`.
class TestCommandTest < FakeTest
  def test_only_the_command_runs_tests_each_time_in_order_and_past_a_failure
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b")
      config.vm.define "spare", autostart: false
      config.stage(:init, on: "a") { note(config, "init", 'echo 42 >"$VPROV_OUT/answer"') }
      config.test(:first, on: "b") { note(config, "one", 'echo kept >"$VPROV_OUT/own"') }
      config.test(:second) { note(config, "all", type: "wait"); note(config, "host", type: "host") }
      config.test(:first, on: "a") { note(config, "two-$V", env: { V: config.output(:init, "answer") }) }
      config.test(:first, on: "b") { note(config, "three", 'grep -q kept "$VPROV_OUT/own"'); note(config, "no", run: "never") }
    RUBY
    first = ["b one", "a two-42", "b three"]
    entries = ran("test")
    assert_equal ["a init", *first, "a all", "b all", "a host"], entries.take(4) + entries[4, 2].sort + entries.drop(6)
    assert_equal ["a init"], ran("provision") + ran("up") + synced
    assert_equal first, ran("test", "/^fi/")

    make_fail("a two-42")
    result = vprov("test", "second", "first")
    assert_refused result, /Test 'first' failed after [\d.]+ s/, /second +[\d.]+ s +passed/, "1 passed, 1 failed",
                   "of the test 'first' on 'a'", "status 3"
    assert_equal ["a all", "a host", "a two-42", "b all", "b one"], journal.sort
    events = vprov("test", "--json").out.lines.map { JSON.parse(_1) }
    assert_equal [%w[test failed], %w[test passed], ["summary", false]],
                 events.select { %w[test summary].include?(_1["event"]) }.map { [_1["event"], _1["outcome"] || _1["succeeded"]] }
  end

  def test_a_test_takes_steps_of_any_type_and_keeps_their_logs
    write("data.txt", "uploaded\n")
    vagrantfile(<<~'RUBY')
      config.vm.define("a") { |a| a.test(:kinds) { a.vm.provision "greeter" } }
      config.vm.define "b"
      config.test :kinds do
        config.vm.provision "file", source: "data.txt", destination: "data.txt"
        config.vm.provision "shell", inline: 'cat "$HOME/data.txt"'
      end
    RUBY
    write("Vagrantfile", <<~RUBY + File.read("#{dir}/Vagrantfile"))
      class Greeter < Vagrant.plugin("2", :provisioner)
        def provision = @machine.communicate.execute("echo greeted") { |_, text| @machine.ui.info(text) }
      end
      Class.new(Vagrant.plugin("2")) { name "greeter"; provisioner(:greeter) { Greeter } }
    RUBY
    vprov!("test")
    assert_equal [%w[a greeted], %w[a uploaded], %w[b uploaded]], vprov!("logs", "--stage", "kinds").out.scan(/^(\w) .*\| (\w+)/)
  end

  def test_nothing_passes_without_having_run
    vagrantfile('machines(config, "a")')
    assert_refused vprov("test"), "has no tests"
    vagrantfile(<<~RUBY)
      machines(config, "a")
      config.vm.define "spare", autostart: false
      config.test(:empty) {}
      config.test(:elsewhere, on: "spare") { note(config, "never") }
    RUBY
    assert_refused vprov("test", "empty", "emty"), "no test 'emty'", "Did you mean 'empty'?"
    assert_refused vprov("test", "/x/"), "no test '/x/'"
    assert_empty engine
    assert_refused vprov("test"), "Vagrantfile:4: it holds no step", "'spare' is not created", "2 failed"
  end

  def test_wrong_tests_are_named_with_their_lines
    vagrantfile(<<~RUBY)
      config.test(:a, batch: 1, on: "nobody") { note(config, "x") }
      config.test(:b, timeout: 1) { config.vm.provision "shell", path: "gone.sh" }
      config.test(:b, timeout: 2) { note(config, "x", env: { V: config.output(:nowhere, "f") }) }
      config.stage(:s) { config.test(:c) {} }
    RUBY
    assert_refused vprov("validate"), /:2: .*batch/, /:2: .*'nobody'/, /:3: .*gone.sh/, /:4: test 'b' has timeout: 2/,
                   /:4: unknown stage 'nowhere'/, /:5: test 'c' is inside stage 's'/
  end

  def test_a_timeout_covers_the_whole_test_and_ends_its_scripts
    vagrantfile(<<~'RUBY')
      config.test(:slow, timeout: 2) { note(config, "slow", 'echo $$ >"$FLAGS/pid"; sleep 60', type: "host", retries: 9, timeout: 50) }
      config.test(:next) { note(config, "next") }
    RUBY
    assert_refused vprov("test"), "timed out after 2 s", "1 passed, 1 failed"
    assert_equal ["default slow", "default next"], journal
    refute alive?(flag("pid"))
  end

  def test_a_host_step_runs_any_command_while_others_are_locked_out
    write("test.sh", <<~'SH')
      set -e
      echo "$VPROV_LOCK" >"$FLAGS/token"
      if VPROV_LOCK= vprov halt 2>"$FLAGS/outsider"; then exit 1; fi
      if vprov test 2>"$FLAGS/nested"; then exit 1; fi
      vprov halt a & vprov halt b; wait $!
      vprov snapshot save off; vprov up a
      vprov destroy -f b; vprov up b
      vprov exec -- true
    SH
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b")
      config.stage(:init, on: "b") { note(config, "init", 'wc -l <"$JOURNAL" >"$VPROV_OUT/n"') }
      config.test :rebuild do
        config.vm.provision "host", path: "test.sh"
        note(config, "reads $N", env: { N: config.output(:init, "n") })
      end
    RUBY
    vprov!("test", chdir: @scratch, env: { "VAGRANT_CWD" => "project" })
    assert_equal ["a reads 2", "b init", "b init", "b reads 2"], journal.sort
    assert_match(/in use by process \d+ \(vprov test\)/, flag("outsider"))
    assert_match "cannot run the tests of its own project", flag("nested")
    assert_match "off", vprov!("snapshot", "list").out
    assert_empty synced

    token = flag("token")
    write("test.sh", "VPROV_LOCK=#{token} vprov halt")
    assert_refused vprov("test"), "in use by process"
  end

  def test_a_host_step_may_stop_a_machine_whose_folders_are_copies
    env["FAKE_COPIES"] = "yes"
    vagrantfile(<<~'RUBY')
      config.test :halts do
        config.vm.provision "host", inline: "vprov exec -- touch copy/written && vprov halt"
      end
    RUBY
    vprov!("test")
    assert_path_exists "#{dir}/written"
  end

  def test_faults_end_with_their_test
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b", "c")
      config.test(:cuts) { config.vm.provision "host", inline: "vprov net heal && vprov net cut a && exit 7" }
      config.test(:looks) { config.vm.provision "host", inline: 'vprov net status >"$JOURNAL"' }
    RUBY
    vprov!("up")
    vprov!("net", "loss", "b", "10", "--from", "c")
    assert_refused vprov("test"), "status 7"
    assert_equal ["10% loss between b and c"], journal
  end

  def test_isolate_gives_each_test_the_same_cluster_and_leaves_it_so
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b")
      config.vm.define "spare", autostart: false
      config.stage(:init) { note(config, "init", 'touch "$HOME/data"') }
      %w[one two].each do |name|
        config.test(name) { note(config, name, 'rm "$HOME/data"') }
        config.test(name) { config.vm.provision "host", inline: "vprov halt a && vprov destroy -f b && vprov up spare" }
      end
    RUBY
    assert_equal({ "a init" => 1, "a one" => 1, "a two" => 1, "b init" => 3, "b one" => 1, "b two" => 1, "spare init" => 2 },
                 ran("test", "--isolate").tally)
    assert_equal({ "a" => "running", "b" => "running" }, engine)
    assert_path_exists guest_file("a", "data")
    refute_match "test-", vprov!("snapshot", "list").out
    assert_refused vprov("test", "--isolate", env: { "FAKE_NO_SNAPSHOTS" => "1" }), "has no snapshots", "2 not run"
  end

  def test_the_report_and_the_artifacts_hold_text_and_no_secret
    name = %(<a href="x">&amp; é ]]>/..)
    write("bin/journalctl", "#!/bin/sh\necho \"journal with hunter2-token\"").then { File.chmod(0o755, _1) }
    env["PATH"] = "#{dir}/bin:#{ENV['PATH']}"
    vagrantfile(<<~RUBY)
      config.stage(:init) { note(config, "init", "echo provisioned") }
      config.on_destroy(:init) { note(config, "undo", "exit 1") }
      config.test(#{name.inspect}) { note(config, "x", %q(printf '</failure> ]]> \\33[31m\\1\\377\\355\\240\\200\\357\\277\\277 end\\n'; exit 4)) }
      config.test(:secret) { note(config, "y", 'echo hunter2-$((1))-token | tr -d 1 | tr -s -') }
      config.test(:secret) { note(config, "z", 'echo hunter2-token >"$VPROV_OUT/t"', sensitive: true) }
    RUBY
    result = vprov("test", "--junit", "out/report.xml", "--artifacts", "out/logs", "--destroy")
    assert_refused result, %r{Log: out/logs/tests/.*/001-default.log}, "on_destroy"
    assert_empty engine
    assert_empty Dir.glob("#{@scratch}/state/**/*.log", File::FNM_DOTMATCH)

    assert_equal %w[3 1 1], %w[tests failures errors].map { report("out/report.xml").attributes[_1] }
    failed, passed = report("out/report.xml").get_elements("testcase")
    assert_equal name, failed.attributes["name"]
    assert_match(%r{status 4.*</failure> \]\]> \uFFFD+ end}m, failed.elements["failure"].text)
    assert_match "*****", passed.elements["system-out"].text
    kept = Dir.glob("**/*.{log,xml}", base: "#{dir}/out").to_h { [_1, File.binread("#{dir}/out/#{_1}")] }
    assert_equal ["journal with *****\n", "*****\n", "provisioned\n"],
                 [kept["logs/journals/default.log"], kept["logs/tests/secret/001-default.log"],
                  kept.find { |path, _| path.start_with?("logs/provisioning/default/init") }.last]
    refute_match "hunter2", kept.values.join
  end

  def test_a_cluster_that_does_not_come_up_is_reported_and_destroyed
    vagrantfile('note(config, "init"); config.test(:t) { note(config, "t") }')
    assert_refused vprov("test", "--junit", "Vagrantfile/report.xml"), "cannot write the report"
    make_fail("default init")
    assert_refused vprov("test", "--destroy", "--junit", "report.xml"), "status 3", "1 not run"
    assert_equal [["default init"], {}], [journal, engine]
    assert_equal %w[1 1], %w[errors skipped].map { report.attributes[_1] }
  end

  def test_ctrl_c_ends_the_test_and_still_clears_up
    hanging_tests
    assert_equal 130, signalled("INT", "--isolate").exitstatus
    assert_path_exists guest_file("default", "data")
    refute_match "test-", vprov!("snapshot", "list").out

    assert_equal 130, signalled("TERM").exitstatus
    refute_match "cut", vprov!("net", "status").out

    assert_equal 130, signalled("INT", "--destroy", "--junit", "report.xml").exitstatus
    assert_equal [%w[error system-out], %w[skipped]], report.get_elements("testcase").map { _1.elements.map(&:name) }
    assert_empty engine
    refute alive?(flag("pid"))
  end

  def test_the_next_command_ends_the_script_and_the_faults_of_a_killed_test
    hanging_tests
    signalled("KILL")
    assert alive?(flag("pid"))
    vprov!("halt")
    refute alive?(flag("pid"))
    refute_match "cut", vprov!("net", "status").out
  end

  def test_the_snapshot_of_a_killed_test_outlasts_the_next_test
    hanging_tests
    signalled("KILL", "--isolate")
    name = vprov!("test", "--isolate", "later").text[/vprov snapshot restore (\S+)/, 1]
    assert_equal [name], vprov!("snapshot", "list").out.scan(/test-\S+/).uniq
    refute_path_exists guest_file("default", "data")
    vprov!("snapshot", "restore", name)
    assert_path_exists guest_file("default", "data")
  end

  private

  def flag(name) = File.read("#{env['FLAGS']}/#{name}").strip
  def report(file = "report.xml") = REXML::Document.new(File.binread("#{dir}/#{file}")).elements["testsuites/testsuite"]

  def hanging_tests
    vagrantfile(<<~'RUBY')
      machines(config, "default", "other")
      note(config, "init", 'touch "$HOME/data"')
      config.test :hangs do
        note(config, "breaks", 'rm -f "$HOME/data"')
        config.vm.provision "host", inline: 'vprov net cut other && echo $$ >"$FLAGS/pid"; sleep 60'
      end
      config.test(:later) { note(config, "later") }
    RUBY
  end

  def signalled(signal, *options)
    mend
    pid = spawn(env, VPROV, "test", *options, chdir: dir, in: File::NULL, %i[out err] => File::NULL)
    eventually("the test") { File.size?("#{env['FLAGS']}/pid") }
    Process.kill(signal, pid)
    Process.wait2(pid).last
  end
end
