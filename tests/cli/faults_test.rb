# frozen_string_literal: true

require_relative "../support/fake_test"
require_relative "../support/kills"

module OnFakeEngine
  def settings = ""
  def shared_folder = dir
  def assert_nothing_left = assert_empty(Dir["#{env['FAKE_ENGINE']}/*"], @said)
end

class KillTest < FakeTest
  include OnFakeEngine
  include Kills

  def pace = 0.04
  def sample = 30

  def test_destroy_removes_a_folder_that_a_kill_has_left_empty
    vagrantfile('config.vm.define "a"')
    vprov!("up")
    machines = Dir["#{env['XDG_STATE_HOME']}/vprov/*/machines"].first
    Dir.mkdir("#{machines}/b")
    vprov!("destroy", "-f")
    assert_empty Dir["#{machines}/*"]
  end
end

# Fails each provider call, and each write to the state, in turn.
class FaultsTest < FakeTest
  include OnFakeEngine
  include Recovery

  DISK = File.join(File.dirname(VPROV), "tests/libfailing_disk.so")
  CAUSES = /the fake engine refuses to|No space left on device/

  def test_each_provider_call_may_fail
    each_fault { |number| { "FAKE_FAIL_AT" => number.to_s } }
  end

  def test_each_state_write_may_fail
    each_fault do |number|
      { "LD_PRELOAD" => DISK, "DISK_FAIL_AT" => number.to_s, "DISK_STAYS_FULL" => [nil, "1"].sample(random: random) }
    end
  end

  def test_a_survivor_that_cannot_be_ended_now_is_ended_later
    vagrantfile(%(note(config, "slow", "[ -e pid ] || { echo $$ >pid; sleep 30; }")))
    kill_when(%w[up]) { Dir["#{env['FAKE_ENGINE']}/*/default/pid"].any? { File.size?(_1) } }
    assert_refused vprov("up", env: { "FAKE_FAIL" => "execute" }), "refuses to execute"
    assert survivor?
    vprov!("up")
    refute survivor?
  end

  def test_a_hook_never_runs_beside_its_copy_from_a_killed_destroy
    vagrantfile(<<~RUBY)
      config.stage(:join) { note(config, "join") }
      config.on_destroy(:join) { note(config, "leave", "[ ! -e pid ] || exit 1; echo $$ >pid; sleep 30") }
    RUBY
    vprov!("up")
    kill_when(DESTROY) { File.size?(guest_file("default", "pid")) }
    assert survivor?
    assert_refused vprov(*DESTROY)
    refute survivor?
  end

  private

  def each_fault(&fault)
    [%w[up], SYNC, DESTROY].each do |words|
      spared = (1..).find { |number| !survive(words, fault.call(number)) }
      assert_operator spared, :>, 3, "#{words.first} met too few faults"
    end
  end

  # Whether the command got as far as the fault.
  def survive(words, fault)
    begin_life
    finish("up") unless words == %w[up]
    add_a_step if words == SYNC
    result = vprov(*words, env: { "FAULT_MARK" => "#{dir}/met", **fault })
    @said << "#{fault}\n" << result.text
    met = File.exist?("#{dir}/met") && File.delete("#{dir}/met")
    assert_equal(met ? 1 : 0, result.status, @said)
    assert_match CAUSES, result.text, @said if met
    recover(words) if random.rand < 0.75
    end_life
    met
  end

  def recover(words)
    return assert_up_rebuilds if words == DESTROY

    finish(*words)
    assert_complete
  end

  def kill_when(words)
    pid = spawn(env, VPROV, *words, chdir: dir, %i[out err] => File::NULL)
    eventually("the script") { yield }
  ensure
    Process.kill("KILL", pid)
    Process.wait(pid)
  end

  def survivor? = alive?(File.read(guest_file("default", "pid")).to_i)
end
