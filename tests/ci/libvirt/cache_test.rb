# frozen_string_literal: true

require_relative "../../support/cache_helpers"
require_relative "../../support/cloud_image"
require_relative "../../support/libvirt_test"

# What takes too many boots for every run. The conformance suite has the rest.
class LibvirtCacheTest < LibvirtTest
  include CacheHelpers
  include CloudImage

  def write_project(box)
    vagrantfile(<<~'RUBY'.sub("BOX", box).sub("EMULATION", EMULATION))
      EMULATION; config.vm.box = "BOX"; config.vm.boot_timeout = 900; config.vm.hostname = "node"
      config.vm.synced_folder ".", "/vagrant", disabled: true
      config.vm.provider("libvirt") { |v| v.machine_virtual_size = 3; v.storage :file, size: "10M" }
      config.stage :one, cache: true do
        config.vm.provision "shell", inline: <<~SH
          [ "$(grep -lx 0 /sys/block/vd*/ro)" = /sys/block/vda/ro ] && fallocate -l 1200M /filler && cat /proc/sys/kernel/random/uuid | tee /token >"$VPROV_OUT/token"
          cat /etc/machine-id /etc/ssh/ssh_host_*_key.pub ~vagrant/.ssh/authorized_keys >/identity; rm /filler
        SH
      end
    RUBY
  end

  def ask(script) = vprov!("ssh", "-c", script).out

  def assert_pruned_to_nothing
    destroy
    vprov!("cache", "prune")
    assert_nothing_left
  end

  def test_a_kill_leaves_nothing_that_prune_misses
    write_project("lab/debian")
    IO.popen(env, [VPROV, "up"], chdir: dir, err: %i[child out]) do |output|
      assert(output.each_line.any? { _1.include?("booting") })
      eventually("the scratch machine") { virsh("list", "--name").include?("scratch") }
      Process.kill("KILL", output.pid)
    end
    assert_match "Removed the unfinished image", vprov!("cache", "prune").out
    assert_empty domains
    assert_pruned_to_nothing
  end

  def test_cloud_init_does_not_repeat_itself_over_a_cached_stage
    offer_cloud_image("cloud.qcow2")
    vagrantfile(<<~'RUBY'.sub("EMULATION", EMULATION))
      EMULATION; config.vm.box = "debian/bookworm64"; config.vm.boot_timeout = 900
      config.vm.synced_folder ".", "/vagrant", disabled: true
      config.vm.cloud_init content_type: "text/cloud-config",
                           inline: "{write_files: [{path: /order, content: \"file\\n\"}], runcmd: [echo command >>/order]}"
      config.stage(:one, cache: true) { config.vm.provision "shell", inline: "echo stage >>/order; echo vagrant:x | chpasswd" }
    RUBY
    vprov!("up")
    assert_equal %w[file command stage P], ask("cat /order; sudo passwd -S vagrant | cut -d ' ' -f 2").split
    assert_pruned_to_nothing
  end

  def test_a_cloud_images_layer_travels_through_a_registry
    offer_cloud_image("cloud.qcow2")
    write_project("debian/bookworm64")
    with_registry do |repository|
      vprov!("up")
      token = ask("cat /token")
      vprov!("cache", "push", repository)
      assert_pruned_to_nothing
      refute_match "building", vprov!("up", "--cache-from", repository).text
      assert_equal [token, token], [ask("grep -qx 0 /sys/block/vdb/ro && cat /token"), vprov!("output", "one", "token").out]
    end
    assert_empty ask("cat /identity").lines & ask("cat /etc/machine-id /etc/ssh/ssh_host_*_key.pub ~/.ssh/authorized_keys").lines
    assert_pruned_to_nothing
  end
end
