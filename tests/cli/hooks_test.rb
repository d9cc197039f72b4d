# frozen_string_literal: true

require_relative "../support/fake_test"

class HooksTest < FakeTest
  CLUSTER = <<~'RUBY'
    machines(config, "server", "node")
    config.stage(:token, on: "server") { note(config, "token", 'echo 42 >"$VPROV_OUT/t"') }
    config.stage(:join, on: "node") { note(config, "join") }
    config.on_destroy(:token) { note(config, "revoke $T", env: { T: config.output(:token, "t") }) }
    config.on_destroy(:join, run_on: "server") { note(config, "remove $VPROV_SUBJECT") }
  RUBY

  def test_on_error_runs_and_the_stage_stays_failed
    vagrantfile(<<~'RUBY')
      machines(config, "a", "watch")
      config.stage(:one, on: "a") { note(config, "one"); note(config, "rest") }
      config.on_error(:one, run_on: "watch") { note(config, "saw $VPROV_SUBJECT in $VPROV_STAGE") }
    RUBY
    make_fail("a one")
    assert_refused vprov("up", "a"), "on 'a' in the stage 'one'"
    assert_equal ["a one", "watch saw a in one"], journal
  end

  def test_a_recovery_stands_in_for_the_stage
    vagrantfile(<<~'RUBY')
      config.stage(:fetch) { note(config, "fetch"); note(config, "rest") }
      config.on_error(:fetch, recover: true) { note(config, "fallback", 'echo spare >"$VPROV_OUT/x"') }
      config.stage(:use) { note(config, "use $X", env: { X: config.output(:fetch, "x") }) }
    RUBY
    make_fail("default fetch")
    make_fail("default fallback")
    assert_refused vprov("up"), "on_error"
    FileUtils.rm("#{env['FLAGS']}/default fallback")
    assert_equal ["default fetch", "default fallback", "default use spare"], ran("up")
    assert_empty synced
  end

  def test_on_destroy_runs_in_reverse_and_starts_a_halted_machine
    vagrantfile(CLUSTER)
    vprov!("up")
    vprov!("halt")
    assert_equal ["server remove node", "server revoke 42"], ran("destroy", "-f")
    assert_empty Dir.children(env["FAKE_ENGINE"])
  end

  def test_on_destroy_outlives_its_lines_and_the_whole_file
    vagrantfile(CLUSTER)
    vprov!("up")
    vagrantfile('machines(config, "server")')
    assert_equal ["server remove node"], ran("destroy", "-f", "node")
    File.delete("#{dir}/Vagrantfile")
    assert_equal ["server revoke 42"], ran("destroy", "-f")
  end

  def test_a_renamed_stage_is_undone_once
    vagrantfile(CLUSTER)
    vprov!("up")
    vagrantfile(CLUSTER.gsub(":join", ":enter"))
    assert_equal ["server remove node"], ran("destroy", "-f", "node")
  end

  def test_a_failing_hook_stops_destroy
    vagrantfile(CLUSTER)
    vprov!("up")
    make_fail("server revoke 42")
    assert_refused vprov("destroy", "-f"), "nothing has been destroyed", "--no-hooks"
    assert_equal 2, engine.size
    assert_empty ran("destroy", "-f", "--no-hooks")
    assert_empty engine
  end

  def test_a_rollback_destroys_only_what_this_run_created
    vagrantfile(CLUSTER)
    vprov!("up", "server")
    make_fail("node join")
    assert_refused vprov("up", "--destroy-on-error"), "Rolling back node"
    assert_equal ["server token", "node join", "server remove node"], journal
    assert_equal ["server"], engine.keys
  end
end
