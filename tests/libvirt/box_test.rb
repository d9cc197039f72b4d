# frozen_string_literal: true

require_relative "../support/boxes"
require_relative "../support/libvirt_test"

# What `up` does with boxes. These have nothing to boot, so each `up` ends at its boot timeout.
class BoxTest < LibvirtTest
  include Boxes

  def use_box(settings) = vagrantfile("#{settings}\n#{EMULATION}\nconfig.vm.boot_timeout = 1")
  def box_volumes = volumes.grep(/\Avprov-box-.*qcow2\z/)

  def create!(**options)
    vprov("up", **options).tap { assert_match "running", vprov!("status", **options).out, _1.text }
  end

  def teardown
    @projects.each { |project| vprov("destroy", "-f", chdir: project) }
    FileUtils.rm_rf(["#{env["XDG_DATA_HOME"]}/vprov/boxes", env["VAGRANT_HOME"]])
    vprov("box", "prune")
    assert_empty box_volumes
  ensure
    super
  end

  def test_two_projects_share_one_download_and_then_need_no_network
    publish("1.0")
    use_box('config.vm.box = "team/base"')
    [dir, twin_project].map { |project| Thread.new { create!(chdir: project) } }.each(&:join)
    assert_equal 1, server.told("/base.box", "host").size
    assert_equal 1, box_volumes.size

    vprov!("destroy", "-f")
    server.requests.clear
    create!
    assert_empty server.requests
  end

  def test_mirrors_are_tried_in_turn_and_a_header_stays_with_its_host
    mirror = start_server
    urls = [server.url("/missing.box"), server.redirect("/a.box", mirror.serve("/a.box", libvirt_box))]
    settings = %(config.vm.box = "base"; config.vm.box_download_options = { header: "Key: k" }\nconfig.vm.box_url = #{urls})
    use_box(%(#{settings}\nconfig.vm.box_download_checksum = "#{"0" * 32}"; config.vm.box_download_checksum_type = "md5"))
    assert_nothing_stored vprov("up"), /Vagrantfile:3: .*wrong md5 checksum/
    assert_equal [["k"], [nil]], [server.told("/a.box", "key"), mirror.told("/a.box", "key")]
    assert_nothing_left
  end

  def test_a_removed_box_serves_its_machine_to_the_end
    settings = 'Vagrant.configure("2") { |config| config.vm.provision "from-the-box", type: "shell", inline: "true" }'
    add!(archive(libvirt_files.merge("Vagrantfile" => settings)))
    use_box('config.vm.box = "base"')
    create!
    vprov!("box", "remove", "base")
    assert_empty listed + data_files.grep(/box\.img/)
    assert_match "from-the-box", vprov!("plan").out
    vprov!("halt", "-f")
    create!
    vprov!("destroy", "-f")
    assert_empty box_volumes
    vprov!("box", "prune")
    assert_empty data_files
  end

  def test_a_replaced_box_frees_its_volume_once_the_daemon_answers
    add!(libvirt_box("old"))
    use_box('config.vm.box = "base"')
    create!
    vprov!("destroy", "-f")
    old = box_volumes
    stopped = { "LIBVIRT_DEFAULT_URI" => "qemu+unix:///system?socket=#{@scratch}/no-daemon" }
    result = vprov!("box", "add", "--force", "base", write("new.box", libvirt_box("new")), env: stopped)
    assert_match "vprov box prune", result.err
    create!
    vprov!("box", "prune")
    assert_equal 1, box_volumes.size
    refute_equal old, box_volumes
  end

  def test_vagrants_box_is_converted_once_and_again_when_it_changes
    give_to_vagrant("base/0/virtualbox", virtualbox_files("one.vmdk" => vmdk("old")))
    use_box('config.vm.box = "base"')
    records = Array.new(2) do
      create!
      vprov!("destroy", "-f")
      [record_file, File.mtime(record_file)]
    end
    assert_equal 1, records.uniq.size
    give_to_vagrant("base/0/virtualbox", "one.vmdk" => vmdk("new"))
    create!
    vprov!("box", "prune")
    assert_equal ["new"], stored_disks
  end

  def test_vagrants_box_is_inspected_too
    image = disk(options: ["-B", write("../outside.qcow2", disk), "-F", "qcow2"])
    give_to_vagrant("base/0/libvirt", libvirt_files.merge("box.img" => image))
    use_box('config.vm.box = "base"')
    assert_nothing_stored vprov("up"), /Vagrantfile:2: .*backing file/
    assert_nothing_left
  end
end
