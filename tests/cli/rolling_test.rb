# frozen_string_literal: true

require_relative "../support/fake_test"

# `wait`, always-waits, `--batch` and `last:`.
class RollingTest < FakeTest
  def service(wait_options = "")
    vagrantfile(<<~RUBY)
      machines(config, "a", "b", "c")
      config.trigger.before(:reload) { |t| t.ruby { |_, machine| File.write(ENV["JOURNAL"], "\#{machine.name} stops\\n", mode: "a") } }
      config.stage(:serve) { note(config, "install"); note(config, "healthy", type: "wait", timeout: 1, interval: 5, #{wait_options}) }
    RUBY
    vprov!("up")
    journal
  end

  def test_wait_repeats_only_waits_and_changes_no_record
    service
    assert_equal ["a healthy", "b healthy", "c healthy"], ran("wait").sort
    make_fail("b healthy")
    assert_equal ["a healthy"], ran("wait", "a")
    assert_refused vprov("wait"), "on 'b'", "timed out after 1 s; its last try exited with status 3"
    assert_empty synced
    vprov!("halt", "c")
    assert_refused vprov("wait", "a", "c"), "'c' is stopped"
  end

  def test_an_always_wait_follows_each_start
    service('run: "always"')
    vprov!("snapshot", "save", "clean")
    vprov!("halt", "a")
    [%w[up a], %w[reload a], %w[snapshot restore a clean]].each { |words| assert_includes ran(*words), "a healthy" }
    assert_equal ["a stops", "a healthy", "b stops", "b healthy"], ran("reload", "--batch", "1", "a", "b")
    make_fail("a healthy")
    refute_match "Done", vprov("snapshot", "restore", "clean").tap { assert_refused _1, "timed out" }.text
  end

  def test_a_batched_reload_goes_on_only_when_the_waits_have_passed
    service
    entries = ran("reload", "--batch", "2")
    assert_equal [["a stops", "b stops"], ["a healthy", "b healthy"], ["c healthy", "c stops"]], entries.each_slice(2).map(&:sort)
    vprov!("halt", "b")
    make_fail("a healthy")
    assert_refused vprov("reload", "--batch", "1"), "on 'a'", "vprov reload --batch 1 a c"
    assert_equal ["b stops", "b healthy", "a stops", "a healthy"], journal
    assert_refused vprov("reload", "--batch", "0"), "--batch must be at least 1"
  end

  def test_a_batched_reload_takes_no_second_machine_down
    service
    make_fail("b healthy")
    assert_refused vprov("reload", "--batch", "1"), "on 'b'"
    journal
    assert_refused vprov("reload", "--batch", "1"), "on 'b'"
    assert_equal ["b stops", "b healthy"], journal
    mend
    assert_equal ["b stops", "a stops", "c stops"], ran("reload", "--batch", "1").grep(/stops/)

    make_fail("c install")
    assert_refused vprov("provision")
    mend
    assert_equal ["c stops", "a stops", "b stops"], ran("reload", "--batch", "1").grep(/stops/)
  end

  def test_a_batched_exec_gives_each_the_input_and_stops_at_a_failure
    service
    script = 'echo "$VPROV_MACHINE $(wc -c)" >>"$JOURNAL"; [ ! -e "$FLAGS/$VPROV_MACHINE" ]'
    vprov!("exec", "--batch", "1", "--", script, input: "x" * 700_000)
    assert_equal ["a 700000", "b 700000", "c 700000"], journal
    make_fail("b")
    assert_refused vprov("exec", "--batch", "1", "--", script), "b: the command exited with status 1", "has not run on c"
    assert_equal ["a 0", "b 0"], journal
    assert_equal 0, run_program("sh", "-c", 'yes | "$0" exec --batch 2 -- head -n 1', VPROV).status
  end

  def test_those_that_answer_last_go_last_and_are_asked_only_if_there_is_work
    write("leads.sh", %(echo "$VPROV_MACHINE asked" >>"$JOURNAL"\r\n[ -e "$FLAGS/$VPROV_MACHINE leads" ]\r\n))
    vagrantfile(<<~RUBY)
      machines(config, "a", "b", "c", "d")
      config.stage(:roll, batch: Integer(ENV["BATCH"] || 1), last: ENV["LAST"] || "leads.sh") do
        note(config, "roll", env: { V: ENV["V"] })
        note(config, "healthy", type: "wait", run: "always")
      end
    RUBY
    %w[a c].each { make_fail("#{_1} leads") }
    entries = ran("up")
    assert_equal ["a asked", "b asked", "c asked", "d asked"], entries.take(4).sort
    assert_equal %w[b b d d a a c c], entries.drop(4).map { _1[0] }
    assert_empty ran("up").grep_v(/healthy/) + ran("plan")

    env.merge!("V" => "2", "BATCH" => "4", "LAST" => "[ $VPROV_MACHINE = b ]")
    make_fail("d roll")
    assert_refused vprov("sync", "--yes"), "on 'd'"
    assert_empty journal.grep(/^b/)
    mend
    env["BATCH"] = "1"
    assert_equal ["d roll", "b roll"], synced.grep(/roll/)
  end

  def test_a_last_that_cannot_work_is_refused
    vagrantfile(<<~RUBY)
      machines(config, "a", "b")
      config.stage(:one, last: "true") { note(config, "x") }
      config.stage(:two, batch: 1, last: :a) { note(config, "x") }
      config.stage(:three, batch: 1, last: "true", on: "a") { note(config, "x") }
      config.stage(:three, on: "b") { note(config, "x", env: { V: config.output(:three, "v", from: "a") }) }
    RUBY
    assert_refused vprov("validate"), /:3: last: .* needs batch:/, /:4: last: .* must be a script/, /:6: .* its own stage/
  end
end
