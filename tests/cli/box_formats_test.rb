# frozen_string_literal: true

require_relative "../support/boxes"

class BoxFormatsTest < ProjectTest
  include Boxes

  def test_archives_of_each_kind
    [[], %w[-z], %w[-J], %w[--format zip]].each do |options|
      add!(archive(libvirt_files(options.join).merge("café ü.txt" => "x"), *options), "--force")
      assert_equal [options.join], stored_disks
      assert_includes data_files.map { |path| File.basename(path).b }, "café ü.txt".b
    end
    assert_equal ["base (libvirt, 0)"], listed
  end

  def test_a_box_with_several_disks_keeps_their_order
    metadata = JSON.generate(provider: "libvirt", disks: [{ path: "z/first.img" }, { path: "a.img" }])
    add!(archive("metadata.json" => "\uFEFF#{metadata}\r\n", "a.img" => disk("two"), "z/first.img" => disk("one")))
    assert_equal %w[one two], stored_disks
  end

  def test_a_virtualbox_box_is_converted_in_the_order_of_attachment
    add!(archive(virtualbox_files("data.vmdk" => vmdk("data"), "root.vmdk" => vmdk("root")).except("metadata.json")))
    assert_equal ["base (virtualbox, 0)"], listed
    assert_equal %w[root data], stored_disks
    assert_empty data_files.grep(/vmdk\z/)
  end

  def test_a_cloud_image_plain_or_compressed
    [disk("cloud"), disk("cloud", options: ["-c"]), tool!("gzip", input: disk("cloud"))].each do |image|
      add!(image, "--force")
      assert_equal ["cloud"], stored_disks
      assert_equal "cloud_image", JSON.parse(File.read(record_file))["origin"]
    end
  end

  def test_links_inside_the_box_are_kept
    add!(archive(libvirt_files.merge("box.img" => Link.new("disks/real.img"), "disks/real.img" => disk("linked"))))
    assert_equal ["linked"], stored_disks
  end

  def test_files_that_are_no_boxes
    assert_nothing_stored add(""), "empty"
    assert_nothing_stored add("<!DOCTYPE html><p>Sign in"), "web page"
    assert_nothing_stored add("plain text"), "neither a box"
    assert_nothing_stored add(archive("box.img" => disk)), "no metadata.json"
    assert_nothing_stored add(archive("metadata.json" => '{"provider":"hyperv"}')), "'hyperv'"
    assert_nothing_stored add(archive(libvirt_files.except("box.img"))), "'box.img' is missing"
    assert_nothing_stored add(archive(libvirt_files.merge("box.img" => "raw" * 99))), "not a qcow2 image"
    assert_nothing_stored add(libvirt_box, "--provider", "virtualbox"), "made for libvirt, not virtualbox"
  end

  def test_files_that_are_cut_off
    assert_nothing_stored add(libvirt_box[0, 100_000]), "cut off"
    assert_nothing_stored add(archive(libvirt_files, "-z")[0..-200]), "cut off"
    assert_nothing_stored add(disk[0...-65_536]), "cut off"
    assert_nothing_stored add(archive(virtualbox_files("one.vmdk" => vmdk[0, 600]))), "cannot be converted"
  end

  def test_metadata_has_limits
    with_metadata = ->(text) { add(archive(libvirt_files.merge("metadata.json" => text))) }
    assert_nothing_stored with_metadata.call("{#{" " * (1 << 20)}}"), "limit of 1 MiB"
    assert_nothing_stored with_metadata.call(%({"a":#{"[" * 100_000})), "limit of 32 levels"
    assert_nothing_stored with_metadata.call("{\n\n oops}"), "not valid JSON, at line 3"
    assert_nothing_stored with_metadata.call(JSON.generate(provider: "libvirt", disks: [{ path: "box.img" }] * 65)),
                          "limit of 64 disks"
  end

  def test_paths_that_leave_the_folder
    ["../../escaped", "a/../../escaped", "#{@scratch}/escaped"].each do |path|
      assert_nothing_stored add(archive(libvirt_files.merge("x" => "x"), "-P", "-s", "|^x$|#{path}|")), "outside"
    end
    assert_empty Dir.glob("#{@scratch}/**/escaped")
  end

  def test_links_that_leave_the_folder
    outside = write("../outside.qcow2", disk)
    [outside, "../../../../../../outside.qcow2"].each do |target|
      assert_nothing_stored add(archive(libvirt_files.merge("box.img" => Link.new(target)))), "outside"
    end
  end

  def test_a_chain_of_links_stays_in_the_folder
    add!(archive(libvirt_files.merge("here" => Link.new("."), "up" => Link.new("here/.."))))
    files = "#{File.dirname(record_file)}/files"
    assert_equal files, File.realpath("#{files}/up")
  end

  def test_descriptions_that_name_a_host_file
    outside = write("../outside.qcow2", disk)
    metadata = JSON.generate(provider: "libvirt", disks: [{ path: outside }])
    assert_nothing_stored add(archive("metadata.json" => metadata)), "outside of the box"
    [outside, "../x.vmdk", "file://#{outside}"].each do |name|
      assert_nothing_stored add(archive(virtualbox_files(name => nil))), "outside of the box"
    end
  end

  def test_qcow2_images_that_name_a_host_file
    outside = write("../outside.qcow2", disk)
    { "backing file" => ["-B", outside, "-F", "qcow2"], "data file" => ["-o", "data_file=#{@scratch}/data.raw"] }
      .each do |cause, options|
      image = disk(options: options)
      assert_nothing_stored add(image), cause
      assert_nothing_stored add(archive(libvirt_files.merge("box.img" => image))), cause
    end
  end

  def test_vmdk_images_that_name_a_host_file
    parent = write("../parent.vmdk", disk(format: "vmdk"))
    child = disk(format: "vmdk", options: ["-B", parent, "-F", "vmdk"])
    flat = disk(format: "vmdk", options: %w[-o subformat=monolithicFlat])
    only_a_list = disk(format: "vmdk").tap { |image| image[12, 8] = "\0" * 8 }
    [child, flat, only_a_list].each do |image|
      assert_nothing_stored add(archive(virtualbox_files("one.vmdk" => image))), /refers? to (an)?other file/
    end
  end
end
