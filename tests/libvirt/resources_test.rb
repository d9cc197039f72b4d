# frozen_string_literal: true

require "socket"
require_relative "../support/libvirt_test"

# What is made, refused, shared and removed. The box has an empty disk, so no guest ever boots:
# `up` creates and starts the machines, and gives up on them a second later.
class ResourcesTest < LibvirtTest
  POOL = "/var/lib/libvirt/images"

  def setup
    super
    make_blank_box
  end

  def test_a_stopped_daemon_is_named
    machine %(config.vm.provider("libvirt") { |v| v.socket = "#{dir}/no.sock" })
    assert_refused vprov("up"), "cannot reach libvirtd", "systemctl start"
  end

  def test_an_overlapping_subnet_creates_nothing
    with_foreign_network do
      machine 'config.vm.network "private_network", ip: "10.55.1.5", netmask: "255.255.0.0"'
      assert_refused vprov("up"), "Vagrantfile:3", "overlaps the network 'theirs'"
      assert_nothing_left except: ["theirs"]
    end
  end

  def test_a_network_of_anothers_is_joined_and_never_changed
    with_foreign_network do
      before = virsh("net-dumpxml", "--inactive", "theirs")
      machine 'config.vm.network "private_network", ip: "10.55.0.5"'
      start
      assert_match "theirs", virsh("domiflist", domains.first)
      vprov!("destroy", "-f")
      assert_equal before, virsh("net-dumpxml", "--inactive", "theirs")
    end
  end

  def test_a_port_in_use_is_named_before_the_machine_is_made
    TCPServer.open("127.0.0.1", 8080) do
      machine 'config.vm.network "forwarded_port", guest: 80, host: 8080'
      assert_refused vprov("up"), "Vagrantfile:3", "port 8080 is in use"
    end
    assert_nothing_left
  end

  def test_a_full_pool_keeps_no_part_of_the_box
    small = FileUtils.mkdir_p("#{dir}/small").first
    root!("mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", small)
    machine %(config.vm.provider("libvirt") { |v| v.storage_pool_name = "small"; v.storage_pool_path = "#{small}" })
    assert_refused vprov("up"), "the storage pool 'small' is full"
    assert_empty Dir.children(small)
    assert_nothing_left
  ensure
    %w[pool-destroy pool-undefine].each { |verb| run_program("virsh", verb, "small") }
    root!("umount", small)
  end

  def test_shared_disks_are_made_once_and_the_users_disks_stay
    as_root { File.write("#{POOL}/old.img", "precious".ljust(4096)) }
    machine <<~RUBY
      %w[a b].each { |name| config.vm.define name }
      config.vm.provider "libvirt" do |v|
        v.storage :file, path: "shared.img", size: "1M", shareable: true
        v.storage :file, path: "old.img", shareable: true
        v.storage :file, path: "allowed.img", size: "1M", shareable: true, allow_existing: true
      end
    RUBY
    start
    assert_equal 1, volumes.grep(/shared\.img/).size
    vprov!("destroy", "-f", "a")
    assert_equal 1, volumes.grep(/shared\.img/).size
    assert_match(/keeping the disk .*old\.img/, vprov!("destroy", "-f").text)
    assert_nothing_left except: %w[old.img allowed.img]
    assert_equal "precious", as_root { File.read("#{POOL}/old.img") }.strip
  ensure
    %w[old.img allowed.img].each { |name| run_program("virsh", "vol-delete", "--pool", "default", name) }
  end

  def test_the_users_files_outlast_the_machine
    files = %w[serial.log disc.iso disk.raw vars.fd].to_h { [_1, "#{POOL}/#{_1}"] }
    as_root { files.each_value { File.write(_1, "precious".ljust(4096)) } }
    machine <<~RUBY
      config.vm.provider "libvirt" do |v|
        v.serial type: "file", source: { path: "#{files['serial.log']}" }
        v.storage :file, device: :cdrom, path: "#{files['disc.iso']}"
        v.storage :file, path: "#{files['disk.raw']}"
      end
    RUBY
    start
    vprov!("halt", "-f")
    firmware = "<loader readonly='yes' type='pflash'>#{files['disc.iso']}</loader><nvram>#{files['vars.fd']}</nvram>"
    virsh("define", write("edited.xml", virsh("dumpxml", domains.first).sub("</os>", "#{firmware}</os>")))
    vprov!("destroy", "-f")
    assert_equal ["precious"] * 4, (as_root { files.values.map { File.read(_1, 8) } })
  ensure
    as_root { FileUtils.rm_f(files.values) }
    run_program("virsh", "pool-refresh", "default")
  end

  def test_a_file_is_not_replaced_by_a_socket
    notes = write("notes", "precious")
    machine %(config.vm.provider("libvirt") { |v| v.serial type: "unix", source: { mode: "bind", path: "#{notes}" } })
    assert_refused vprov("up"), "Vagrantfile:3", "#{notes} exists"
    assert_equal "precious", File.read(notes)
    assert_nothing_left
  end

  def test_a_disk_with_allow_existing_stays_even_if_the_option_came_later
    disks = ->(later) { machine %(config.vm.provider("libvirt") { |v| v.storage :file, size: "1M", allow_existing: true
                                                                      v.storage :file, size: "2M"#{later} }) }
    disks[""]
    start
    vprov!("halt", "-f")
    vprov!("snapshot", "push")
    disks[", allow_existing: true"]
    start
    attached = virsh("domblklist", domains.first).lines.grep(/extra/)
    vprov!("snapshot", "pop", "--no-start")
    assert_equal attached.map(&:split), virsh("domblklist", domains.first).lines.grep(/extra/).map(&:split)
    kept = vprov!("destroy", "-f").text.scan(/keeping the disk (.*)/).flatten
    assert_equal [true, true], kept.map { File.exist?(_1) }
    assert_equal 2, volumes.grep_v(/\Avprov-box-|\+keep\z/).size
  ensure
    volumes.grep(/extra/).each { |name| virsh("vol-delete", "--pool", "default", name) }
  end

  def test_a_snapshot_brings_back_a_domain_that_was_undefined
    machine 'config.vm.provider("libvirt") { |v| v.storage :file, size: "1M", type: "raw" }'
    start
    vprov!("halt", "-f")
    disk = -> { virsh("domblklist", domains.first)[/\S+\.raw/] }
    disk.call.then { |file| as_root { File.write(file, "old", 0) } }
    vprov!("snapshot", "push")
    disk.call.then { |file| as_root { File.write(file, "new", 0) } }
    virsh("undefine", domains.first)
    vprov!("snapshot", "pop", "--no-start")
    assert_equal ["old", 2], [disk.call.then { |file| as_root { File.read(file, 3) } }, volumes.grep_v(/\Avprov-box-/).size]
  end

  def test_machines_that_share_a_disk_restore_it_together
    machine <<~RUBY
      %w[a b c].each { |name| config.vm.define name }
      config.vm.provider("libvirt") { |v| v.storage :file, path: "common.img", size: "16M", shareable: true }
    RUBY
    start
    vprov!("halt", "-f")
    disk = as_root { Dir["#{POOL}/*+common.img"] }.first
    saved = Random.new(1).bytes(16 << 20)
    as_root { File.binwrite(disk, saved, 0) }
    vprov!("snapshot", "push")
    as_root { File.write(disk, "new", 0) }
    vprov!("snapshot", "pop", "--no-start")
    assert saved == as_root { File.binread(disk) }, "the disk is not as it was saved"
  end

  # After a reboot of the host, nothing runs. Here one network has been removed as well.
  def test_up_brings_back_pools_and_networks
    machine 'config.vm.network "private_network", ip: "10.44.0.2"'
    start
    before = [virsh("domiflist", domains.first).scan(/vprov-\S+|\h\h:\S+/), networks.sort]
    virsh("destroy", domains.first)
    networks.each { |name| virsh("net-destroy", name) }
    virsh("net-undefine", networks.grep(/management/).first)
    virsh("pool-destroy", "default")
    assert_match "shutoff", vprov!("status").out
    start
    assert_equal before, [virsh("domiflist", domains.first).scan(/vprov-\S+|\h\h:\S+/), networks.sort]
  end

  def test_two_folders_with_one_name_start_together_and_end_apart
    machine 'config.vm.network "private_network", ip: "10.44.0." + ENV.fetch("HOST", "9")'
    twin = twin_project
    hosts = { dir => "2", twin => "3" }
    hosts.map { |folder, host| Thread.new { start(chdir: folder, env: { "HOST" => host }) } }.each(&:join)
    assert_equal 2, domains.size
    assert_equal 3, networks.size

    vprov!("destroy", "-f")
    assert_equal 2, networks.size
    assert_match "running", vprov!("status", chdir: twin).out
    assert_refused vprov("up", env: { "HOST" => "3" }), "10.44.0.3 is in use", "another project"
    vprov!("destroy", "-f", chdir: twin)
    assert_nothing_left
  end

  def test_a_removed_box_is_freed_after_its_last_machine
    before = box_disks
    machine ""
    start
    first = box_disks - before
    assert_equal 1, first.size
    vprov!("box", "remove", "--force", "blank")
    assert_includes box_disks, first.first
    vprov!("destroy", "-f")
    refute_includes box_disks, first.first
  end

  def test_an_upload_that_was_cut_short_is_done_again
    before = box_disks
    machine ""
    start
    vprov!("destroy", "-f")
    disk = (box_disks - before).first
    whole = as_root { File.binread("#{POOL}/#{disk}") }
    virsh("vol-delete", "--pool", "default", disk.sub("0.qcow2", "complete"))
    as_root { File.truncate("#{POOL}/#{disk}", 100) }
    start
    assert_equal(whole, as_root { File.binread("#{POOL}/#{disk}") })
  end

  def test_a_boot_timeout_shows_the_serial_console
    # Without graphics, the BIOS writes to the serial port.
    machine <<~RUBY
      config.vm.boot_timeout = 10
      config.vm.provider("libvirt") { |v| %w[-machine graphics=off].each { |word| v.qemuargs value: word } }
    RUBY
    result = vprov("up")
    assert_refused result, "did not answer SSH within 10 s", "The end of its serial console", /No bootable device/i
    refute_match(/\e|KVM/, result.text)
  end

  def test_a_public_network_without_a_device_takes_that_of_the_default_route
    machine 'config.vm.network "public_network"'
    assert_refused vprov("up"), "Vagrantfile:3", "no default route"
    { "far0" => 600, "near0" => 100 }.each do |name, metric|
      root!("sh", "-ec", "ip link add #{name} up type bridge; ip route add default dev #{name} metric #{metric}")
    end
    start
    assert_match(/bridge +near0/, virsh("domiflist", domains.first))
    vprov!("halt", "-f")
    machine 'config.vm.network "public_network", bridge: "en0: Wi-Fi"'
    assert_refused vprov("up"), "no network device 'en0', so near0 is used", "did not answer SSH"
  ensure
    root!("sh", "-c", "ip link del far0; ip link del near0; true")
  end

  def test_private_files_are_copied_if_qemu_only_reads_them_and_are_named_if_not
    firmware = write("bios.bin", File.binread("/usr/share/seabios/bios.bin"))
    machine 'config.vm.provider("libvirt") { |v| v.loader = "bios.bin" }'
    start
    copy = virsh("dumpxml", domains.first)[%r{>(.*)</loader>}, 1]
    vprov!("halt", "-f")
    as_root { File.truncate(copy, 100) }
    start
    assert(as_root { FileUtils.identical?(firmware, copy) })
    vprov!("destroy", "-f")
    assert_nothing_left
    machine %(config.vm.provider("libvirt") { |v| v.storage :file, path: "#{write('disk.raw', 'x' * 512)}" })
    assert_refused vprov("up"), "disk.raw", "chmod o+x"
  end

  def test_libvirt_accepts_every_kind_of_setting
    machine <<~RUBY
      config.vm.synced_folder "new folder, é", "/nine", type: "9p", create: true
      config.vm.disk :disk, name: "data", size: "2MB"
      config.vm.network "private_network", type: "dhcp", libvirt__mtu: 1400, libvirt__forward_mode: "none"
      config.vm.network "private_network", ip: "10.1.0.2", virtualbox__intnet: true
      config.vm.network "private_network", ip: "10.2.0.2", libvirt__network_name: "named", libvirt__dhcp_enabled: false
      config.vm.network "private_network", auto_config: false, libvirt__tunnel_type: "udp",
                        libvirt__tunnel_port: 9001, libvirt__tunnel_local_port: 9002, libvirt__iface_name: "swp1"
      config.vm.provider "libvirt" do |v|
        v.default_prefix = "every-"
        v.nested = true
        v.cputopology sockets: 1, cores: 2, threads: 1
        v.disk_bus = "scsi"
        v.disk_driver cache: "unsafe", discard: "unmap"
        v.machine_virtual_size = 1
        v.storage :file, size: "1M", bus: "sata", type: "raw", serial: "abc"
        v.nic_model_type = "e1000"
        v.graphics_type = "none"
        v.boot "hd"
        v.watchdog model: "i6300esb"
        v.random model: "random"
        v.channel type: "unix", target_name: "org.qemu.guest_agent.0", target_type: "virtio"
        v.input type: "tablet", bus: "usb"
        v.qemuenv VPROV_TEST: "1"
      end
    RUBY
    start
    assert_equal ["every-default"], domains
    assert_equal 5, virsh("domiflist", "every-default").lines.grep(/e1000/).size
    assert_match(/Capacity: +#{1 << 30}$/, virsh("domblkinfo", "every-default", "sda"))
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  private

  # Each test's box has a disk of its own size, so that the pool has never seen it.
  def make_blank_box
    metadata = { provider: "libvirt", format: "qcow2", virtual_size: 1 }
    folder = File.dirname(write("../blank/metadata.json", metadata.to_json))
    run_program("qemu-img", "create", "-f", "qcow2", "box.img", "#{1000 + name.sum}K", chdir: folder)
    run_program("tar", "-cf", "../blank.box", "metadata.json", "box.img", chdir: folder)
    @box = %(config.vm.box = "blank"; config.vm.box_url = "#{folder}.box")
  end

  # `body` starts on line 3.
  def machine(body)
    vagrantfile(%(#{EMULATION}; #{@box}; config.vm.boot_timeout = 1\n#{body}))
  end

  def start(**options) = assert_refused(vprov("up", **options), "did not answer SSH within 1 s")

  def box_disks = volumes.grep(/\Avprov-box-.*qcow2/)

  def with_foreign_network
    xml = "<network><name>theirs</name><ip address='10.55.0.1' prefix='24'/></network>"
    virsh("net-create", write("theirs.xml", xml))
    yield
  ensure
    virsh("net-destroy", "theirs")
  end
end
