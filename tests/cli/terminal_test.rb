# frozen_string_literal: true

require_relative "../support/fake_test"
require_relative "../support/file_server"

# What people see, read from the screen of a real terminal: tmux.
class TerminalTest < FakeTest
  HOLD = 'echo "latest of $VPROV_MACHINE"; until [ -e "$FLAGS/go" ]; do sleep 0.2; done'

  def tmux(*words)
    run_program("tmux", "-u", "-S", "#{@scratch}/tmux", "-f", File::NULL, *words, env: { "CI" => nil, "LC_ALL" => "C.UTF-8" }).out
  end

  def open_window(command, width, height, variables: "")
    tmux("new-session", "-d", "-x", width.to_s, "-y", height.to_s, "#{variables} #{VPROV} #{command}; echo status $?; sleep 120")
  end

  def screen_and_history = tmux("capture-pane", "-p", "-S", "-")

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
      config.on_error(:other) { note(config, "x", "echo cleaned up") }
    RUBY
    open_window("up", 100, 30)
    screen_with(/cleaned up/)
    screen_with(/boot data app other\nweb +✓ +· +waits for stage data\ndb +✓ +[◐◓◑◒] +[\d.]+ s load: latest of db\nbad +✓ +✗ +failed: oops\n/)
    make_fail("go")
    screen_with(/status 1/)
    screen = screen_and_history
    assert_match(/db +data +\| latest of db\n.*Failed: oops on 'bad'/m, screen)
    refute_includes screen, "boot"
  end

  def test_a_hundred_machines_fit_a_window_that_shrinks
    vagrantfile(<<~RUBY)
      100.times { |n| config.vm.define "a-long-name-of-a-node-\#{n}" }
      config.stage(:first, on: /77/) { note(config, "x", #{HOLD.inspect}) }
      config.stage(:second) {  }
    RUBY
    open_window("up", 120, 40)
    screen_with(/1 running, 99 done/)
    tmux("resize-window", "-x", "40", "-y", "12")
    screen = screen_with(/^a-long-nam…77 +✓ +[◐◓◑◒].*…\n(.*\n)*.*1 running, 99 done/)
    assert_equal 1, screen.scan("99 done").size
    tmux("send-keys", "C-c")
    screen_with(/stopped.*Interrupted.*To resume, run: vprov up\n.*status 130/m)
  end

  def test_the_view_follows_the_run_through_more_stages_than_fit
    vagrantfile(<<~RUBY)
      30.times { |n| config.stage("part-\#{n}") { note(config, "x", n == 20 ? #{HOLD.inspect} : "", name: "n\#{n}") } }
    RUBY
    open_window("up", 80, 50)
    screen_with(/^ +part-20 part-21.*\ndefault [◐◓◑◒] +· .* n20: latest/)
    make_fail("go")
    screen_with(/Done: 30 steps.*  part-29 +[\d.]+ s\nWhat decided the total \(the 5 longest of 31\):\n.*part-20 +n20/m)
  end

  def test_colour_and_the_view_can_be_turned_off
    vagrantfile('config.stage(:one) { note(config, "x", "echo said") }')
    vprov!("up")
    { ["", ""] => true, ["--no-color", ""] => false, ["", "NO_COLOR=1"] => false }.each do |(flag, variables), coloured|
      open_window("provision #{flag}", 80, 24, variables: variables)
      refute_includes screen_with(/said.*status 0/m), "done:"
      assert_equal coloured, tmux("capture-pane", "-p", "-e").include?("\e[")
    end
    open_window("provision --no-tty", 80, 24)
    screen_with(/> shell.*said.*done: shell.*status 0/m)
  end

  def test_a_download_has_a_bar_on_a_terminal_and_few_lines_in_a_pipe
    server = FileServer.new
    env["no_proxy"] = "*"
    url = server.serve("/a.box", "x" * (4 << 20), stall_after: 2 << 20)
    open_window("box add --name base #{url}", 80, 24)
    screen_with(/^\[[# ]{20}\] \d+% of 4.0 MiB  Downloading/)
    tmux("send-keys", "C-c")
    refute_includes screen_with(/status 130/), "%"
    lines = vprov("box", "add", "--clean", "--name", "base", url).err.lines.grep(/Downloading.*%/)
    assert_equal 2, lines.size, lines
    assert_includes lines.last, "100% of 4.0 MiB"
  ensure
    server.close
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
