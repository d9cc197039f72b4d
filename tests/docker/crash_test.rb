# frozen_string_literal: true

require_relative "../support/docker_test"
require_relative "../support/kills"

class CrashTest < DockerTest
  include Kills

  def settings = 'config.vm.provider("docker") { |docker| docker.image = "lab/busybox"; docker.volumes = ["/data"] }'
  def shared_folder = "/vagrant"
  def pace = 0.4
  def sample = 12

  # What a reboot of the host, or a restart of the engine, leaves behind.
  def test_stopped_machines_and_lost_networks_are_noticed
    begin_life
    finish("up")
    address = inside("grep ' b$' /etc/hosts | tail -n 1", "a").split.first
    docker("kill", *owned("container"))
    docker("network", "rm", *owned("network"))
    assert_equal 2, vprov!("status").out.scan("stopped").size
    finish("up")
    assert_complete
    assert_includes inside("ping -c 1 b", "a"), "from #{address}"
    end_life
  end

  def test_a_full_disk_leaves_the_old_state_readable
    on_a_small_disk do |disk|
      begin_life
      finish("up")
      token = vprov!("output", "init", "token").out
      assert_raises(Errno::ENOSPC) { File.write("#{disk}/ballast", "x" * (1 << 20)) }
      add_a_step
      assert_refused vprov(*SYNC), "No space left on device"
      assert_equal token, vprov!("output", "init", "token").out
      assert_equal 2, vprov!("status").out.scan("running").size

      File.delete("#{disk}/ballast")
      finish(*SYNC)
      assert_complete
      end_life
    end
  end

  private

  def on_a_small_disk
    disk = FileUtils.mkdir_p(env["XDG_STATE_HOME"]).first
    system("mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", disk, exception: true)
    yield disk
  ensure
    vprov(*DESTROY)
    system("umount", disk)
  end
end
