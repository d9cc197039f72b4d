# frozen_string_literal: true

require_relative "../support/fake_test"

# tests/fixtures/state-1 is what format 1 stored for the Vagrantfile there: it was brought up with the token
# "first", saved as the snapshot "early", and then synced. Users have such state, so never make it anew.
class StoredDataTest < FakeTest
  FIXTURE = File.join(ROOT, "tests/fixtures/state-1")

  def setup
    super
    FileUtils.cp_r(%W[#{FIXTURE}/state #{FIXTURE}/engine], @scratch)
    FileUtils.cp("#{FIXTURE}/Vagrantfile", dir)
    @state = Dir["#{@scratch}/state/vprov/*"].fetch(0)
    write(".vagrant/vprov/id", File.basename(@state))
  end

  def test_machines_records_outputs_and_logs_are_read
    assert_match(/a +running.*192\.0\.2\.1.*\n.*b +running.*192\.0\.2\.2/, vprov!("status").out)
    assert_equal(%w[no no no], planned_steps.map { |step| step["runs"] })
    assert_equal "second", token
    assert_equal({ "port" => 80 }, JSON.parse(vprov!("output", "init", "site.json").out))
    assert_match "joined", vprov!("logs", "b").out
  end

  def test_the_stored_hook_runs_without_the_file
    File.delete("#{dir}/Vagrantfile")
    assert_equal ["b leaves with second", "a leaves with second"], ran("destroy", "-f")
    assert_empty engine
  end

  def test_the_snapshot_is_restored_with_its_outputs_and_hooks
    assert_match(/\Aearly .* a, b$/, vprov!("snapshot", "list").out)
    vprov!("up")
    File.delete("#{dir}/Vagrantfile")
    vprov!("snapshot", "restore", "early", "--no-start")
    assert_equal %W[first\n first\n], (%w[a b].map { |machine| File.read(guest_file(machine, "token")) })
    assert_equal "first", token
    assert_equal ["b leaves with first", "a leaves with first"], ran("destroy", "-f")
  end

  def test_each_document_is_refused_untouched_if_it_is_newer_or_damaged
    documents = Dir["#{@state}/{project.json,snapshots.json,machines/a/**/*.json,history/a.json}"]
    assert_equal 5, documents.size
    documents.each do |file|
      whole = File.read(file)
      { whole.sub('"format": 1', '"format": 99') => "a newer vprov", whole[0, 20] => "damaged" }.each do |text, why|
        File.write(file, text)
        assert_refused vprov("snapshot", "restore", "early"), File.basename(file), why
        assert_equal [text, %w[running running]], [File.read(file), engine.values]
      end
      File.write(file, whole)
    end
  end

  private

  def token = vprov!("output", "init", "token").out.chomp
end
