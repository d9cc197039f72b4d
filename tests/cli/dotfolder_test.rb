# frozen_string_literal: true

require_relative "../support/fake_test"

# What vprov keeps in `.vagrant`.
class DotfolderTest < FakeTest
  FIRST_RUN = 'note(config, "first") if Dir[".vagrant/machines/default/*/{id,action_provision}"].empty?'

  def marks(folder = dir) = Dir.glob("**/*", base: "#{folder}/.vagrant/machines").grep(%r{/.*/})

  def test_a_file_can_tell_the_first_run
    vagrantfile(FIRST_RUN)
    make_fail("default first")
    assert_refused vprov("up")
    vprov!("snapshot", "save", "early")
    mend
    assert_equal ["default first"], ran("up")
    assert_equal %w[default/fake/action_provision default/fake/id], marks
    id = File.read("#{dir}/.vagrant/machines/default/fake/id")
    assert_match(/\A\h{8}(-\h{4}){3}-\h{12}\z/, id)
    assert_equal "1.5:#{id}", File.read("#{dir}/.vagrant/machines/default/fake/action_provision")
    assert_empty JSON.parse(vprov!("config").out).dig("machines", 0, "provisioners")

    vprov!("snapshot", "restore", "early", "--no-start")
    assert_empty marks
    assert_equal ["default first"], ran("up")
    vprov!("destroy", "-f")
    assert_empty Dir.children("#{dir}/.vagrant/machines")
  end

  def test_a_copy_of_the_folder_starts_afresh_and_vagrants_own_marks_stay
    vagrantfile(FIRST_RUN)
    vprov!("up")
    FileUtils.cp_r(dir, copy = "#{@scratch}/copy")
    File.delete("#{copy}/.vagrant/vprov/id")
    journal
    vprov!("up", chdir: copy)
    assert_equal ["default first"], journal

    theirs = write(".vagrant/machines/default/fake/id", "1234")
    vprov!("up")
    vprov!("destroy", "-f")
    assert_equal ["default/fake/id"], marks
    assert_equal "1234", File.read(theirs)
  end

  def test_a_machine_that_vagrant_has_too_gets_no_second_id
    vagrantfile("")
    vprov!("up")
    write(".vagrant/machines/default/virtualbox/id", "1234")
    vprov!("up")
    assert_equal ["default/virtualbox/id"], marks
  end

  def test_a_folder_with_a_key_called_id_is_uploaded
    write("app/keys/vprov/id", "key " * 100)
    vagrantfile('config.vm.provision "file", source: "app", destination: "~/app"')
    vprov!("up")
    assert_path_exists guest_file("default", "app/keys/vprov/id")
  end

  def test_the_projects_folder_is_uploaded_and_watched_without_it
    vagrantfile(<<~RUBY)
      config.vm.provision "file", source: ".", destination: "~/app"
      note(config, "built", watch: "**/*")
    RUBY
    [".vagrant", "elsewhere"].each do |name|
      env["VAGRANT_DOTFILE_PATH"] = name
      FileUtils.mkdir_p("#{dir}/#{name}/machines/peer/fake")
      File.symlink(write("#{@scratch}/key", "KEY"), "#{dir}/#{name}/machines/peer/fake/private_key")
      vprov!("up")
      assert_equal ["Vagrantfile"], Dir.children(guest_file("default", "app"))
      assert_equal ["no"], planned_steps.map { _1["runs"] }.uniq
      vprov!("destroy", "-f")
    end
  end
end
