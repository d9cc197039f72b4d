# frozen_string_literal: true

require_relative "../support/fake_test"

# What people see, read from the screen of a real terminal: tmux.
class TerminalTest < FakeTest
  HOLD = 'echo "latest of $VPROV_MACHINE"; until [ -e "$FLAGS/go" ]; do sleep 0.2; done'

  def tmux(*words)
    run_program("tmux", "-u", "-S", "#{@scratch}/tmux", "-f", File::NULL, *words, env: { "CI" => nil, "LC_ALL" => "C.UTF-8" }).out
  end

  def open_window(command, width, height)
    tmux("new-session", "-d", "-x", width.to_s, "-y", height.to_s, "#{VPROV} #{command}; echo status $?; sleep 120")
  end

  def screen_with(pattern)
    600.times do
      screen = tmux("capture-pane", "-p")
      return screen if screen.match?(pattern)

      sleep 0.1
    end
    flunk "#{pattern.inspect} never showed:\n#{tmux('capture-pane', '-p')}"
  end

  def teardown
    make_fail("go")
    tmux("kill-server")
    super
  end

  def test_the_view_shows_who_runs_waits_and_has_failed_and_then_makes_way_for_the_summary
    vagrantfile(<<~RUBY)
      machines(config, "web", "db", "bad")
      config.stage(:data, on: "db") { note(config, "x", #{HOLD.inspect}, name: "load") }
      config.stage(:app, on: "web") { note(config, "x") }
      config.stage(:other, on: "bad", after: []) { note(config, "x", "false", name: "oops") }
    RUBY
    open_window("up", 100, 30)
    screen_with(/boot data app other\nweb +✓ +· +waits for stage data\ndb +✓ +[◐◓◑◒] +[\d.]+ s load: latest of db\nbad +✓ +✗ +failed: oops\n/)
    make_fail("go")
    screen = screen_with(/status 1/)
    assert_match(/db +data +\| latest of db\n.*Failed: oops on 'bad'/m, screen)
    refute_includes screen, "✓"
  end

  def test_a_hundred_machines_fit_a_window_that_shrinks
    vagrantfile(<<~RUBY)
      100.times { |n| config.vm.define "node-\#{n}" }
      config.stage(:first, on: "node-77") { note(config, "x", #{HOLD.inspect}) }
      config.stage(:second) {  }
    RUBY
    open_window("up", 120, 40)
    screen_with(/1 running, 99 done/)
    tmux("resize-window", "-x", "40", "-y", "12")
    screen = screen_with(/^node-77 +✓ +[◐◓◑◒].*…\n(.*\n)*.*1 running, 99 done/)
    assert_equal 1, screen.scan("99 done").size
    tmux("send-keys", "C-c")
    screen_with(/Interrupted/)
  end

  def test_a_pipe_gets_plain_lines_or_json
    vagrantfile('config.stage(:one) { note(config, "x", "printf \'\\\\033[31mred\\\\n\'") }')
    refute_includes vprov!("up").out, "\e"
    assert_includes vprov!("provision", "--color").out, "\e[31mred"
    events = vprov!("provision", "--json").out.lines.map { JSON.parse(_1) }
    assert_includes events, { "event" => "output", "machine" => "default", "stage" => "one", "text" => "\e[31mred" }
    assert_equal [true, 1, "one"], [*events.last.values_at("succeeded", "steps"), events.last.dig("stages", 0, "stage")]
  end
end
