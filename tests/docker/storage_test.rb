# frozen_string_literal: true

require_relative "../support/docker_test"

class StorageTest < DockerTest
  def test_folders_are_bind_mounts
    write("données: a, b/file", "shared")
    write("relative/file", "volume")
    docker_vagrantfile('docker.volumes = ["./relative:/relative"]', <<~RUBY)
      config.vm.synced_folder "données: a, b", "/read only", mount_options: ["ro"]
      config.vm.synced_folder "new", "/new", create: true
    RUBY
    vprov!("up")
    assert_equal "sharedvolume", inside("cat '/read only/file' /relative/file")
    assert_match "Read-only", inside("touch '/read only/x' 2>&1; echo back > /new/file")
    assert_equal "back\n", File.read("#{dir}/new/file")
  end

  def test_mount_points_inside_a_synced_folder_are_the_users
    write("app/file", "")
    docker_vagrantfile("docker.volumes = %w[/vagrant/web/node_modules/ ./app/file:/vagrant/conf/file /vagrant/a/b/data]",
                       "config.vm.synced_folder 'app', '/vagrant/a/b'")
    vprov!("up")
    assert_equal "data\nfile", inside("ls /vagrant/a/b")
    owners = Dir.glob("**/*/", base: dir).to_h { [_1, File.stat("#{dir}/#{_1}").uid] }
    assert_equal %w[a/ a/b/ app/ app/data/ conf/ web/ web/node_modules/].to_h { [_1, Process.uid] }, owners
  end

  def test_a_folder_that_contains_the_state_does_not_show_it
    docker_vagrantfile("", 'config.vm.synced_folder "..", "/home"')
    vprov!("up")
    refute_empty Dir.children("#{env["XDG_STATE_HOME"]}/vprov")
    assert_equal "", inside("ls -A /home/state/vprov")
  end

  def test_reload_keeps_files_and_volumes_and_destroy_keeps_only_named_ones
    docker("build", "--tag", "with-volume", "-", input: "FROM lab/busybox\nVOLUME /image\nENV BASE=image\n")
    volumes = 'docker.volumes = ["/anonymous", "named:/named"]'
    docker_vagrantfile("#{volumes}; docker.env = { OLD: 1, BASE: 1 }; docker.create_args = %w[-w /tmp]",
                       image: "with-volume")
    vprov!("up")
    inside("for folder in etc image anonymous named; do echo $folder > /$folder/file; done")

    [8081, 8082].each do |port|
      docker_vagrantfile("#{volumes}; docker.ports = ['#{port}:80']", image: "with-volume")
      vprov!("reload")
      assert_match port.to_s, docker("port", container)
      assert_equal %w[etc image anonymous named], inside("cd /; cat etc/file image/file anonymous/file named/file").split
    end
    assert_equal "unset image /", inside("echo ${OLD-unset} $BASE $PWD")

    assert_match "named volume named", vprov!("destroy", "-f").text
    assert_nothing_left
    assert_equal "named", docker("volume", "rm", *docker("volume", "ls", "--quiet").split)
  end

  def test_reload_without_changes_keeps_the_container
    docker_vagrantfile
    vprov!("up")
    before = container
    vprov!("reload")
    assert_equal before, container
  end

  def test_a_reload_that_the_engine_refuses_loses_nothing
    docker_vagrantfile
    vprov!("up")
    inside("echo work > /file")
    docker_vagrantfile("docker.create_args = %w[--memory 1k]")
    assert_refused vprov("reload"), "Docker cannot create the container"
    docker_vagrantfile
    vprov!("up")
    assert_equal "work", inside("cat /file")
  end

  def test_a_reload_that_is_killed_loses_nothing
    settings = "docker.volumes = ['/data']; docker.env = { ROUND: %s }"
    docker_vagrantfile(format(settings, 0))
    vprov!("up")
    inside("echo work | tee /file > /data/file")
    ["POST /v1.\\d+/commit", "POST /v1.\\d+/containers/create", "DELETE "].each.with_index(1) do |request, round|
      docker_vagrantfile(format(settings, round))
      kill_reload_after(/#{request}/)
      vprov!("reload")
      assert_equal %W[work work #{round}], inside("cat /file /data/file; echo $ROUND").split
    end
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  def test_a_moved_project_keeps_its_machine_and_shares_its_new_folder
    write("data/file", "")
    docker_vagrantfile("docker.volumes = %w[./data:/data]")
    vprov!("up")
    inside("echo work > /file; echo 10.1.1.1 mydb >>/etc/hosts")
    vprov!("halt")
    FileUtils.mv(old = dir, @dir = "#{dir} moved")
    vprov!("reload")
    refute_path_exists old
    assert_equal "10.1.1.1 mydb", inside("grep mydb /etc/hosts")
    inside("cp /file /vagrant")
    assert_equal "work\n", File.read("#{dir}/file")
  end

  def test_volumes_go_even_if_the_container_went_first
    docker_vagrantfile('docker.volumes = ["/data"]')
    vprov!("up")
    docker("rm", "--force", container)
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  private

  def kill_reload_after(request)
    Open3.popen2e(env, VPROV, "reload", "--debug", chdir: dir) do |_input, log, process|
      assert(log.each_line.any? { |line| line.match?(request) }, "reload never sent #{request.source}")
      Process.kill("KILL", process.pid)
    end
  end
end
