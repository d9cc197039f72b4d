# frozen_string_literal: true

require_relative "../support/fake_test"

# No command discards a disk that holds the only copy of what a guest wrote in a synced folder.
class LastChangesTest < FakeTest
  SILENT = { env: { "FAKE_FAIL" => "execute" } }.freeze

  def setup
    super
    env["FAKE_COPIES"] = "yes"
    vagrantfile(%(machines(config, "a", "b"); config.vm.provider("fake") { |fake| fake.image = "old" }))
    vprov!("up")
  end

  def test_each_command_refuses_and_names_its_way_out
    vprov!("snapshot", "push")
    vprov!("snapshot", "save", "clean one")
    write_in_guest("late")
    assert_refused vprov("snapshot", "restore", "a", "clean one", **SILENT), "vprov snapshot restore --no-sync a 'clean one'"
    assert_refused vprov("snapshot", "pop", **SILENT), "vprov snapshot pop --no-sync"
    assert_refused vprov("destroy", "-f", **SILENT), "refuses to execute", "vprov destroy --no-sync a b"
    edit('"old"', '"new"')
    assert_refused vprov("reload", "--yes", "a", **SILENT), "vprov destroy --no-sync a"
    assert_equal({ "a" => "running", "b" => "running" }, engine)

    vprov!("snapshot", "restore", "--no-sync", "--no-start", "b", "clean one", **SILENT)
    vprov!("destroy", "-f", "b", **SILENT)
    vprov!("snapshot", "restore", "--no-start", "clean one")
    assert_path_exists "#{dir}/late"
  end

  def test_outside_the_project_the_way_out_names_ids
    ids = vprov!("global-status").out.scan(/^\h{7}\b/)
    way_out = vprov("destroy", "-f", *ids, chdir: @scratch, **SILENT).err[/vprov (destroy --no-sync .*)/, 1].split
    assert_equal ids.sort, way_out.drop(2).sort
    vprov!(*way_out, "-f", chdir: @scratch, **SILENT)
    assert_empty engine
  end

  def test_a_restore_does_not_take_back_what_it_has_fetched
    write("edited", "old")
    vprov!("snapshot", "save", "a", "clean")
    %w[late edited].each { write_in_guest(_1) }
    vprov!("snapshot", "restore", "a", "clean")
    assert_equal [""] * 4, %w[late edited].flat_map { ["#{dir}/#{_1}", guest_file("a", "copy/#{_1}")] }.map { File.read(_1) }
  end

  def test_a_machine_that_crashes_at_each_start_can_go
    write_in_guest("crashed")
    File.write(guest_file("a", "power"), "stopped")
    vprov!("destroy", "-f", "a", env: { "FAKE_COPIES" => "and crash" })
    assert_path_exists "#{dir}/crashed"
  end

  def test_a_halted_machine_that_cannot_list_its_copy_stays
    File.chmod(0o755, write("../bin/stat", "#!/bin/sh\necho 'stat: broken' >&2; exit 1\n"))
    unlisted = { env: { "PATH" => "#{dir}/../bin:#{ENV.fetch('PATH')}" } }
    vprov!("snapshot", "save", "a", "clean")
    write_in_guest("late")
    [%w[destroy -f a], %w[snapshot restore a clean]].each do |command|
      vprov!("halt", "a", **unlisted)
      assert_refused vprov(*command, **unlisted), "cannot list its files: stat: broken", "--no-sync"
    end
    vprov!("destroy", "-f", "a")
    assert_path_exists "#{dir}/late"
  end

  def test_a_machine_whose_copy_was_never_filled_is_not_asked
    vprov!("destroy", "-f", "a")
    assert_refused vprov("up", "a", **SILENT), "cannot sync"
    vprov!("destroy", "-f", "a", **SILENT)
  end

  def test_a_machine_that_stopped_without_its_last_sync_is_started
    %w[halt suspend].each do |command|
      write_in_guest(command)
      vprov!(command, "a", **SILENT)
      assert_refused vprov("destroy", "-f", "a", env: { "FAKE_FAIL" => "start a" }), "refuses to start", "--no-sync"
      assert_match "starting, to fetch", vprov!("destroy", "-f", "a").out
      assert_path_exists "#{dir}/#{command}"
      vprov!("up")
    end
    write_in_guest("crashed")
    File.write(guest_file("a", "power"), "stopped")
    vprov!("destroy", "-f")
    assert_path_exists "#{dir}/crashed"
  end

  def test_a_guest_that_does_not_answer_can_go_if_it_has_nothing_or_if_that_is_given_up
    write_in_guest("early")
    vprov!("halt", "a")
    assert_refused vprov("up", "a", env: { "FAKE_FAIL" => "start a" })
    vprov!("destroy", "-f", "a", **SILENT)
    assert_path_exists "#{dir}/early"
    assert_refused vprov("destroy", "-f", "--graceful", **SILENT), "--no-sync b"
    vprov!("destroy", "-f", "--no-sync", **SILENT)
    assert_empty engine
  end

  def test_an_isolated_test_that_crashes_its_machine_keeps_what_it_wrote
    edit('machines(config, "a", "b")', <<~RUBY.chomp)
      machines(config, "a", "b")
      config.test(:crash) do
        config.vm.provision "host", inline: "cd #{guest_file('a', '')}; printf stopped >power; touch copy/last"
      end
    RUBY
    assert_match "starting, to fetch", vprov!("test", "--isolate").out
    assert_path_exists "#{dir}/last"
  end

  private

  def write_in_guest(name) = File.write(guest_file("a", "copy/#{name}"), "")
end
