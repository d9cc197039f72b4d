# frozen_string_literal: true

require_relative "../support/fake_test"

class SnapshotTest < FakeTest
  DISK = File.join(File.dirname(VPROV), "tests/libfailing_disk.so")

  def setup
    super
    vagrantfile <<~RUBY
      machines config, "a", "b"
      config.stage(:init, on: "a") { note config, "init", 'echo one >"$VPROV_OUT/token"' }
      config.stage(:use) { note config, "use", 'echo "$T" >"$HOME/token"', env: { "T" => config.output(:init, "token") } }
      note config, "always", run: "always"
    RUBY
  end

  def test_a_restore_brings_back_disks_records_and_outputs
    save_then_move_on
    assert_equal ["a always", "b always"], ran("snapshot", "restore", "first").sort
    assert_equal [%w[one one], "one"], [tokens, output]
    assert_equal({ "a" => "running", "b" => "running" }, engine)
    assert_equal ["a init", "a use", "b use"], synced.grep_v(/always/).sort
    assert_equal %w[two two], tokens
  end

  def test_machines_are_saved_paused_and_keep_their_power
    vprov!("up")
    vprov!("halt", "b")
    vprov!("snapshot", "save", "first")
    assert_equal(%w[paused stopped], copies.map { |copy| File.read("#{copy}/power-when-saved") })
    assert_equal({ "a" => "running", "b" => "stopped" }, engine)
  end

  def test_names_belong_to_machines
    vprov!("up")
    vprov!("snapshot", "save", "a", "día 1/x")
    assert_refused vprov("snapshot", "save", "día 1/x"), "already a snapshot", "--force"
    assert_refused vprov("snapshot", "restore", "b", "día 1/x"), "'b' has no snapshot"
    assert_refused vprov("snapshot", "delete", "día 1/y"), "Did you mean 'día 1/x'?"
    assert_refused vprov("snapshot", "save", "two\nlines"), "one line of text"
    assert_empty listed("b")
    vprov!("snapshot", "save", "--force", "día 1/x")
    assert_equal [["día 1/x", "a, b"]], listed
    vprov!("snapshot", "delete", "a", "día 1/x")
    assert_equal [[["día 1/x", "b"]], 1], [listed, copies.size]
  end

  def test_push_and_pop_form_a_stack
    vprov!("up")
    %w[x y z].each do |word|
      vprov!("snapshot", "push")
      File.write(guest_file("a", "token"), word)
    end
    popped = [["--no-delete"], [], [], ["--no-start"]].map { |flags| vprov!("snapshot", "pop", *flags) && tokens.first }
    assert_equal %w[y y x one], popped
    assert_equal %w[stopped stopped], engine.values
    assert_match "nothing to pop", vprov!("snapshot", "pop").text
    assert_empty copies
  end

  def test_provisioning_flags_and_triggers
    edit "machines config", <<~RUBY.chomp
      config.trigger.before(:snapshot_save, :snapshot_restore, only_on: "a") { |t| t.info = "about to" }
      config.trigger.after(:snapshot_restore, only_on: "a") { |t| t.info = "back again" }
      machines config
    RUBY
    vprov!("up")
    assert_match "about to", vprov!("snapshot", "save", "first").text
    assert_equal ["about to", "back again"], vprov!("snapshot", "restore", "first").text.scan(/about to|back again/)
    assert_empty ran("snapshot", "restore", "first", "--no-provision")
    assert_includes ran("snapshot", "restore", "first", "--provision"), "a init"
    assert_refused vprov("snapshot", "restore", "first", "--provision-with", "nothing"), "no provisioner"
    assert_equal %w[running running], engine.values
  end

  def test_a_snapshot_from_before_provisioning_is_restored_bare
    vprov!("up", "--no-provision")
    vprov!("snapshot", "save", "bare")
    vprov!("provision")
    assert_empty ran("snapshot", "restore", "bare")
    assert_includes ran("up"), "a init"
  end

  def test_machines_that_came_or_went_are_named_and_left_alone
    vprov!("up")
    vprov!("snapshot", "save", "first")
    assert_match "snapshot 'first' goes with it", vprov!("destroy", "-f", "b").text
    edit '"a", "b"', '"a", "b", "c"'
    vprov!("up", "c")
    File.write(guest_file("c", "token"), "work")
    text = vprov!("snapshot", "restore", "first").text
    assert_match(/b.*destroyed since the snapshot/, text)
    assert_match(/c.*not in the snapshot/, text)
    assert_equal [%w[a c], "work"], [engine.keys, File.read(guest_file("c", "token"))]
    vprov!("up")
    assert_match(/b.*made anew since the snapshot/, vprov!("snapshot", "restore", "first").text)
  end

  def test_a_machine_that_was_removed_outside_comes_back
    save_then_move_on
    FileUtils.rm_rf(guest_file("b", ""))
    vprov!("snapshot", "restore", "first")
    assert_equal %w[one one], tokens
  end

  def test_destroy_leaves_nothing_of_a_snapshot
    save_then_move_on
    vprov!("destroy", "-f")
    assert_empty Dir["#{env['FAKE_ENGINE']}/*"] + Dir["#{env['XDG_STATE_HOME']}/vprov/*/{snapshots.json,blobs/*,machines/*}"]
  end

  def test_without_machines_or_a_provider_that_can
    assert_match "not created", vprov!("snapshot", "save", "first").text
    assert_refused vprov("snapshot", "restore", "first"), "there is no snapshot 'first'"
    vprov!("up")
    assert_refused vprov("snapshot", "save", "first", env: { "FAKE_NO_SNAPSHOTS" => "1" }), "'fake', which has no snapshots"
  end

  def test_a_machine_that_cannot_be_restored_does_not_bar_the_way
    save_then_move_on
    refusal = { env: { "FAKE_FAIL" => "adopt b" } }
    assert_refused vprov("snapshot", "restore", "first", **refusal), "the restore is not complete"
    assert_refused vprov("up", **refusal), "'b' has not been restored"
    vprov!("up", **refusal)
    assert_equal %w[one two], tokens
    assert_equal 2, copies.size
  end

  %w[FAKE_FAIL_AT FAKE_KILL_AT DISK_FAIL_AT].each do |fault|
    define_method("test_a_save_survives_#{fault.downcase}_each_call") do
      save_then_move_on
      at_each_call(fault, "snapshot", "save", "--force", "first") do
        vprov!("halt", "a")
        assert_equal [%w[stopped running], %w[two two], 2], [engine.values, tokens, copies.size]
        vprov!("snapshot", "restore", "first", "--no-start")
        assert_equal [output] * 2, tokens
      end
    end

    define_method("test_a_restore_survives_#{fault.downcase}_each_call") do
      save_then_move_on
      at_each_call(fault, "snapshot", "restore", "first", "--no-start") do
        vprov!("up", "--no-provision")
        assert_equal [[output] * 2, 2], [tokens, copies.size]
        vprov!("snapshot", "restore", "first", "--no-start")
        assert_equal %w[one one], tokens
      end
    end
  end

  private

  def save_then_move_on
    vprov!("up")
    vprov!("snapshot", "save", "first")
    edit "echo one", "echo two"
    synced
    assert_equal %w[two two], tokens
  end

  # Runs the command from the same start, with the fault at one call after another, until none is left.
  def at_each_call(fault, *command)
    mark = "#{dir}/met"
    preload = DISK if fault == "DISK_FAIL_AT"
    folders = env.values_at("FAKE_ENGINE", "XDG_STATE_HOME")
    folders.each { |folder| FileUtils.cp_r(folder, "#{folder}.start") }
    calls = (1..).find do |call|
      FileUtils.rm_rf(folders)
      folders.each { |folder| FileUtils.cp_r("#{folder}.start", folder) }
      FileUtils.rm_f(mark)
      result = vprov(*command, env: { fault => call.to_s, "FAULT_MARK" => mark, "LD_PRELOAD" => preload })
      yield
      result.status&.zero? && !File.exist?(mark)
    end
    assert_operator calls, :>, 5
  end

  def tokens = %w[a b].map { |machine| File.read(guest_file(machine, "token")).chomp }
  def output = vprov!("output", "init", "token").out.chomp
  def copies = Dir["#{env['FAKE_ENGINE']}/*/*@*"]
  def listed(*words) = vprov!("snapshot", "list", *words).out.lines.map { |line| line.chomp.split(/ {2,}/).values_at(0, 2) }
end
