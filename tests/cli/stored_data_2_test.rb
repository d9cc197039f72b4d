# frozen_string_literal: true

require "digest"
require_relative "../support/fake_test"

# tests/fixtures/state-2 is what 0.3.0 stored for the project there. It got its box, was brought up with the token
# "first-token", saved and exported as the snapshot "early", synced, and given 30% loss. Its test was then killed
# in b's step "last". Users have such state, so never make it anew.
class StoredData2Test < FakeTest
  FIXTURE = File.join(ROOT, "tests/fixtures/state-2")
  MADE_IN = "/tmp/where-the-fixture-was-made"

  def setup
    super
    env.update("FAKE_COPIES" => "1", "FAKE_EXPORTS" => "1", "FAKE_NEEDS_BOX" => "1")
    FileUtils.cp_r(%w[project state data].map { "#{FIXTURE}/#{_1}" }, @scratch)
    FileUtils.chmod(0o644, Dir["#{dir}/*"])
    assert_equal 0, run_program("tar", "-xpf", "#{FIXTURE}/engine.tar.gz", "-C", @scratch).status
    @state = Dir["#{@scratch}/state/vprov/*"].fetch(0)
    File.chmod(0o644, write(".vagrant/vprov/id", "#{File.basename(@state)}\n"))
    Dir["#{@scratch}/{state,data}/**/*.json"].each { File.write(_1, File.read(_1).gsub(MADE_IN, @scratch)) }
    %w[a b].each { move_copy_record(_1) }
  end

  def test_it_is_all_read_and_nothing_is_rewritten
    before = stored_files
    assert_equal({ "a" => %w[no no no no], "b" => %w[no no certainly] },
                 planned_steps.group_by { _1["machine"] }.transform_values { |steps| steps.map { _1["runs"] } })
    assert_equal ["30% loss between a and b", "cut between a and b"], faults
    assert_equal "7", vprov!("output", "base", "release", "--from", "a").out.chomp
    assert_match(/\Aearly .* a, b$/, vprov!("snapshot", "list").out)
    assert_match(%r{^team/base +\(libvirt, 0\)}, vprov!("box", "list").out)
    assert_match "vprov net heal", vprov!("logs", "a").out
    assert_equal before, stored_files
  end

  def test_the_killed_test_is_ended_and_the_copies_and_secrets_are_remembered
    File.write(guest_file("b", "copy/from-guest"), "new")
    File.delete("#{dir}/notes")
    edit('config.vagrant.sensitive = ["listed-secret"]', "")
    assert_equal ["b ends"], synced
    assert_equal ["30% loss between a and b"], faults
    assert_equal([%w[Vagrantfile from-guest]] * 2, [dir, guest_file("b", "copy")].map { Dir.glob("*", base: _1).sort })
    shown = vprov!("provision", "a", "--provision-with", "last", env: { "HANG" => "echo listed-secret first-token." })
    assert_match "| ***** *****.", shown.out
  end

  def test_the_snapshot_is_restored_and_the_cached_image_and_the_box_are_used_again
    vprov!("snapshot", "restore", "early", "--no-start")
    assert_equal %W[first-token\n first-token\n], tokens
    assert_equal ["a leaves with first-token", "b leaves with first-token"], ran("destroy", "-f").sort
    assert_equal ["a ends"], ran("up", "a")
    assert_equal "7\n", File.read(guest_file("a", "built"))
  end

  def test_the_export_is_imported_where_nothing_else_is
    FileUtils.rm_rf([@state, "#{dir}/.vagrant", env["FAKE_ENGINE"], env["XDG_DATA_HOME"]])
    edit("second-token", "first-token")
    vprov!("snapshot", "import", "#{FIXTURE}/early.snapshot")
    vprov!("snapshot", "restore", "early", "--no-start")
    assert_equal %W[first-token\n first-token\n], tokens
    assert_equal ["no"], planned_steps.map { _1["runs"] }.uniq
    assert_equal "7", vprov!("output", "base", "release", "--from", "b").out.chomp
  end

  private

  def faults = vprov!("net", "status").out.lines(chomp: true)
  def tokens = %w[a b].map { File.read(guest_file(_1, "token")) }
  def stored_files = Dir["#{@scratch}/{state,data}/**/*.{json,record}"].to_h { [_1, File.binread(_1)] }

  # It is named after the copy's path. In CBOR, "x" and a byte give the length of a text.
  def move_copy_record(machine)
    file = Dir["#{@state}/machines/#{machine}/copies/*.record"].fetch(0)
    bytes = File.binread(file).gsub(/x(.)#{MADE_IN}/mno) do
      ["x", Regexp.last_match(1).ord - MADE_IN.size + @scratch.bytesize, @scratch].pack("aCa*")
    end
    File.delete(file)
    File.binwrite("#{File.dirname(file)}/#{Digest::SHA256.hexdigest(guest_file(machine, "copy"))[0, 12]}.record", bytes)
  end
end
