# frozen_string_literal: true

require_relative "../support/fake_test"

# A guest can write to the project folder, and chooses what it prints and sends back.
class DistrustTest < FakeTest
  def elsewhere = FileUtils.mkdir_p("#{@scratch}/elsewhere").first

  def test_an_id_cannot_name_a_path_or_hang_a_command
    vagrantfile("")
    ["../../elsewhere/", "", "0123456789abcdef/..", "A" * 16, "0" * 100_000].each do |id|
      write(".vagrant/vprov/id", id)
      assert_refused vprov("up"), "this is not a project id"
    end
    id = "#{dir}/.vagrant/vprov/id"
    [-> { File.mkfifo(id) }, -> { File.symlink("/dev/zero", id) }].each do |plant|
      File.delete(id)
      plant.call
      assert_refused vprov("status"), "this is not a project id"
    end
    assert_empty engine
  end

  def test_no_library_is_loaded_from_the_project
    vagrantfile("")
    %w[libc.so.6 libstdc++.so.6].each { write(_1, "no library") }
    vprov!("up")
  end

  def test_another_projects_id_gives_no_hold_on_its_machines
    vagrantfile("")
    vprov!("up")
    other = File.dirname(write("../other/Vagrantfile", File.read("#{dir}/Vagrantfile")))
    File.symlink("#{dir}/.vagrant", "#{other}/.vagrant")
    assert_refused vprov("destroy", "-f", chdir: other), "this is a link", "VAGRANT_DOTFILE_PATH"
    File.delete("#{other}/.vagrant")
    write("#{other}/.vagrant/vprov/id", File.read("#{dir}/.vagrant/vprov/id"))
    assert_refused vprov("destroy", "-f", chdir: other), "is a copy of"
    assert_equal({ "default" => "running" }, engine)
  end

  def test_nothing_is_written_through_a_link
    vagrantfile(%(config.trigger.after(:up) { |t| t.ruby { |_, machine| machine.data_dir } }))
    %w[.vagrant .vagrant/vprov .vagrant/machines .vagrant/machines/default].each do |place|
      FileUtils.rm_rf("#{dir}/.vagrant")
      FileUtils.mkdir_p(File.dirname("#{dir}/#{place}"))
      File.symlink(elsewhere, "#{dir}/#{place}")
      assert_refused vprov("up"), "link"
      assert_empty Dir.children(elsewhere), place
    end
  end

  def test_a_link_in_the_project_does_not_keep_destroy_from_ending
    vagrantfile("")
    vprov!("up")
    FileUtils.mkdir_p("#{elsewhere}/default/fake")
    File.symlink("kept", "#{elsewhere}/default/fake/private_key")
    FileUtils.rm_r("#{dir}/.vagrant/machines")
    File.symlink(elsewhere, "#{dir}/.vagrant/machines")
    vprov!("destroy", "-f")
    assert File.symlink?("#{elsewhere}/default/fake/private_key")
    assert_empty Dir["#{env['FAKE_ENGINE']}/*"]
  end

  def test_state_is_the_owners_alone_and_names_stay_text
    write("step.sh", %(echo said; echo value >"$VPROV_OUT/\\$(touch ran)'$(printf '\\033]0;x\\007')"))
    vagrantfile(%(config.stage(:make) { config.vm.provision "shell", path: "step.sh" }))
    assert_equal 0, run_program("sh", "-c", 'umask 0; "$0" up && "$0" provision', VPROV).status
    assert_empty Dir["#{@scratch}/**/ran"]
    refute_match(/[\e\a]/, vprov!("output").text)
    stored = Dir["#{env['XDG_STATE_HOME']}/**/*"]
    assert_empty(%w[blobs logs history] - stored.map { File.basename(_1) })
    assert_empty(stored.reject { (File.stat(_1).mode & 0o077).zero? })
  end

  def test_stray_bytes_cannot_join_into_a_control_character
    write("step.sh", "printf 'a\\302\\001\\2332J é \\233b\\n'; exit 1")
    vagrantfile(%(config.vm.provision "shell", path: "step.sh"))
    [vprov("up"), vprov!("logs")].each { assert_includes _1.text, "a\uFFFD\uFFFD2J é \uFFFDb" }
  end

  def test_a_second_ctrl_c_exits_at_once
    vagrantfile(%(note(config, "stubborn", "trap 'echo >asked' TERM; echo $$ >pid; for _ in $(seq 50); do sleep 1 & wait; done")))
    pid = spawn(env, VPROV, "up", chdir: dir, %i[out err] => "#{dir}/said")
    eventually("the script") { Dir["#{env['FAKE_ENGINE']}/*/default/pid"].any? { File.size?(_1) } }
    Process.kill("INT", pid)
    eventually("SIGTERM") { File.exist?(guest_file("default", "asked")) }
    Process.kill("INT", pid)
    assert_equal 130, Process.wait2(pid).last.exitstatus
    refute_includes File.read("#{dir}/said"), "To resume"
    eventually("SIGKILL") { !alive?(File.read(guest_file("default", "pid")).to_i) }
  end
end
