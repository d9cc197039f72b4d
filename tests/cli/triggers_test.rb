# frozen_string_literal: true

require "io/wait"
require_relative "../support/fake_test"

class TriggersTest < FakeTest
  def triggers(body)
    vagrantfile(<<~RUBY)
      def log(text) = File.write(ENV["JOURNAL"], "\#{text}\\n", mode: "a")
      #{body}
    RUBY
  end

  def test_they_run_around_each_machine_and_around_the_command
    triggers(<<~'RUBY')
      machines(config, "a", "b")
      note(config, "step")
      config.trigger.before(:up, type: :command) { |t| t.ruby { log "start" } }
      config.trigger.after(:up, type: :command) { |t| t.ruby { |env, _| log "end in #{env.root_path.basename}" } }
      config.trigger.before(:up, only_on: /b/) { |t| t.ruby { |_, machine| log "#{machine.name} #{machine.state.id}" } }
      config.trigger.after(:all, ignore: :halt) { |t| t.run_remote = { inline: 'echo "$VPROV_MACHINE after $1" >>"$JOURNAL"', args: ["x"] } }
    RUBY
    assert_equal ["start", "b not_created", "a step", "a after x", "b step", "b after x", "end in project"], ran("up")
    assert_empty ran("halt")
  end

  def test_run_takes_a_command_or_a_script_and_its_exit_codes
    write("hook.sh", "#!/bin/sh\r\necho \"$1 $X\" >>\"$JOURNAL\"\r\nexit 2\r\n")
    triggers(<<~'RUBY')
      config.trigger.before :destroy, name: "tidy", info: "going", warn: "really", exit_codes: [0, 2],
                                      run: { path: "hook.sh", args: "'a b'", env: { X: 1 } }
      config.trigger.after :destroy, run: { inline: "echo 'no $HOME' > shell" }
    RUBY
    vprov!("up")
    said = vprov!("destroy", "-f").out
    ["before destroy: tidy", "going", "warning: really", "no $HOME > shell"].each { assert_includes said, _1 }
    assert_equal ["a b 1"], journal
  end

  def test_a_failure_stops_the_command_unless_it_may_continue
    triggers('config.trigger.before :halt, run: { inline: "false" }')
    vprov!("up")
    assert_refused vprov("halt"), "Vagrantfile:3", "exited with status 1"
    assert_equal ["running"], engine.values
    edit(":halt,", ":halt, on_error: :continue,")
    vprov!("halt")
  end

  def test_a_halted_machine_is_not_destroyed_without_its_backup
    triggers('config.trigger.before :destroy, run_remote: { inline: "true" }')
    %w[up halt].each { vprov!(_1) }
    assert_refused vprov("destroy", "-f"), "Vagrantfile:3", "needs a running machine"
    refute_empty engine
    edit(":destroy,", ":destroy, on_error: :continue,")
    vprov!("destroy", "-f")
  end

  def test_a_script_that_is_not_executable_finds_its_neighbours
    write("hooks/word", "beside\n")
    write("hooks/run.sh", "#!/bin/sh\ncat \"$(dirname \"$0\")/word\" >>\"$JOURNAL\"\n")
    triggers('config.trigger.before :up, run: { path: "hooks/run.sh" }')
    assert_equal ["beside"], ran("up")
  end

  def test_they_can_call_vagrant
    triggers(<<~'RUBY')
      config.trigger.after :up, run: { inline: %(vagrant ssh -c 'echo direct >>"$JOURNAL"') }
      config.trigger.after :up, run: { inline: %(sh -c 'vagrant --version >>"$JOURNAL"') }
      config.trigger.after(:up) { |t| t.ruby { log `vagrant ssh -c 'echo ruby'`.chomp } }
    RUBY
    assert_equal ["direct", "Vagrant 2.4.9", "ruby"], ran("up")
  end

  def test_a_question_is_shown_before_its_answer_is_read
    triggers('config.trigger.before(:up) { |t| t.ruby { puts "Careful"; print "Sure? "; log STDIN.gets.chomp } }')
    Open3.popen2e(env, VPROV, "up", chdir: dir) do |input, output, _|
      said = +""
      said << output.readpartial(1000) while !said.include?("Sure? ") && output.wait_readable(30)
      input.puts "yes"
      output.read
      assert_match(/Careful.*Sure\? /m, said)
    end
    assert_equal ["yes"], journal
  end

  def test_a_halted_machine_is_told_from_one_that_does_not_exist
    triggers(<<~'RUBY')
      config.trigger.before(:up) { |t| t.ruby { |_, machine| log "#{machine.state.id} #{machine.id.nil?}" } }
      config.trigger.after(:destroy) { |t| t.ruby { log "tidied" } }
    RUBY
    assert_equal ["tidied"], ran("destroy", "-f")
    assert_equal ["not_created true"], ran("up")
    vprov!("halt")
    assert_equal ["stopped false"], ran("up")
  end

  def test_abort_chooses_the_exit_status
    triggers("config.trigger.before :up, abort: 3")
    assert_equal 3, vprov("up").status
    assert_empty engine
  end

  def test_a_trigger_on_vagrants_insides_is_reported
    triggers('config.trigger.before :"Vagrant::Action::Builtin::Provision", type: :action, info: "x"')
    assert_match(/Vagrantfile:3: the trigger before Vagrant::Action::Builtin::Provision never runs/, vprov!("up").err)
  end
end
