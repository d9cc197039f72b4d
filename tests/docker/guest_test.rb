# frozen_string_literal: true

require "io/console"
require "pty"
require "timeout"
require_relative "../support/docker_test"

class GuestTest < DockerTest
  SSHD = <<~RUBY
    docker.has_ssh = true
    docker.cmd = ["sh", "-c", "mkdir -p /run/sshd; ssh-keygen -A; %s exec /usr/sbin/sshd -D"]
  RUBY
  WHO = <<~RUBY
    config.vm.provision "shell", inline: 'echo "first $(id -un) ${SSH_CONNECTION:+over ssh}"', privileged: false
    config.vm.provision "shell", inline: 'echo "second $(id -un)"'
  RUBY

  def test_ssh_passes_bytes_and_status_through_busybox
    docker_vagrantfile
    vprov!("up")
    bytes = Random.new(1).bytes(9 << 20)
    result = vprov("ssh", "--no-tty", "-c", "cat; echo aside >&2; exit 7", input: bytes)
    assert_equal [7, "aside\n"], [result.status, result.err]
    assert bytes == result.out.b, "the bytes changed on their way"
    assert_equal "unread\n", vprov!("ssh", "--no-tty", "-c", "echo unread", input: bytes).out
  end

  def test_ssh_gives_a_terminal_that_follows_the_window
    docker_vagrantfile(image: "lab/debian")
    vprov!("up")
    PTY.spawn(env, VPROV, "ssh", chdir: dir) do |screen, keyboard, pid|
      read_until(screen, "# ")
      screen.winsize = [33, 99]
      # The program that prints is the one that waits, since a shell can lose a Ctrl-C while it starts another.
      keyboard.puts "until [ \"$(stty size)\" = '33 99' ]; do sleep 0.1; done; echo size $(stty size) | cat - /dev/tty"
      read_until(screen, "size 33 99")
      keyboard.write "\x03"
      read_until(screen, "# ")
      keyboard.puts "exit 5"
      assert_equal 5, Process.wait2(pid).last.exitstatus
    end
  end

  def test_ssh_keeps_the_images_path
    docker_vagrantfile('docker.env = { "PATH" => "/opt/tool/bin:/usr/bin:/bin" }', image: "lab/debian")
    vprov!("up")
    assert_match "/opt/tool/bin", vprov!("ssh", "-c", "echo $PATH").out
  end

  def test_an_image_without_a_shell_comes_up
    docker("build", "--tag", "bare", "-", input: <<~DOCKERFILE)
      FROM lab/busybox
      RUN rm $(which -a sh)
      CMD ["sleep", "999"]
    DOCKERFILE
    docker_vagrantfile(image: "bare")
    vprov!("up")
    assert details.dig("State", "Running")
  end

  def test_with_has_ssh_steps_run_as_the_ssh_user
    docker_vagrantfile(format(SSHD, ""), WHO, image: "lab/debian")
    assert_match(/first vagrant over ssh.*second root/m, vprov!("up").text)
    settings = write("ssh-config", vprov!("ssh-config").out)
    assert_match(/HostName 127\.0\.0\.1\n.*Port 2222/m, File.read(settings))
    assert_equal "vagrant\n", run_program("ssh", "-F", settings, "default", "id -un").out
  end

  def test_with_has_ssh_root_needs_no_sudo
    docker_vagrantfile(format(SSHD, "rm /usr/bin/sudo;"), WHO, image: "lab/debian")
    assert_match(/first vagrant over ssh.*second root/m, vprov!("up").text)
  end

  def test_has_ssh_without_sshd_is_named
    docker_vagrantfile("docker.has_ssh = true", "config.vm.boot_timeout = 1")
    assert_refused vprov("up"), /Vagrantfile:4: no SSH login/, "must start sshd"
  end

  # It sees only its own cgroup and starts only this unit, so the host is left alone.
  def test_systemd_runs_a_service
    write("proof.service", "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/sleep 999\n")
    docker_vagrantfile(<<~RUBY, 'config.vm.provision "wait", inline: "systemctl is-active proof"', image: "lab/debian")
      docker.cmd = ["sh", "-c", "mount -t cgroup2 none /sys/fs/cgroup && exec /lib/systemd/systemd --unit=proof.service"]
      docker.create_args = %w[--cgroupns private --cap-add SYS_ADMIN --security-opt apparmor=unconfined --tmpfs /run
                              -e container=docker -v ./proof.service:/etc/systemd/system/proof.service]
    RUBY
    vprov!("up")
    assert_equal "systemd\nactive", inside("cat /proc/1/comm; systemctl is-active proof")
  end

  private

  def read_until(screen, text)
    seen = +""
    Timeout.timeout(30) { seen << screen.readpartial(4096) until seen.include?(text) }
  end
end
