# frozen_string_literal: true

require_relative "file_server"
require_relative "project_test"

# For a ProjectTest: tiny boxes that cannot boot, and a server that stands in for every registry.
module Boxes
  HOST = { "x86_64" => "amd64", "aarch64" => "arm64" }.fetch(RbConfig::CONFIG["host_cpu"])
  OTHER_HOST = HOST == "amd64" ? "arm64" : "amd64"
  Link = Struct.new(:target)

  attr_reader :server

  def setup
    super
    @servers = []
    @server = start_server
    env.merge!("VAGRANT_SERVER_URL" => server.url, "VAGRANT_HOME" => "#{@scratch}/vagrant", "no_proxy" => "*",
               "VAGRANT_CLOUD_TOKEN" => nil)
    env["LIBVIRT_DEFAULT_URI"] = "qemu+unix:///system?socket=#{@scratch}/no-daemon" unless ENV["IN_LAB"]
  end

  def teardown
    super
    @servers&.each(&:close)
  end

  def start_server(**options) = FileServer.new(**options).tap { |started| @servers << started }

  def tool!(*argv, **options)
    run_program(*argv, **options).tap { |result| assert_equal 0, result.status, result.text }.out
  end

  # The bytes of a disk image of 1 MiB that starts with `text`.
  def disk(text = "disk", format: "qcow2", options: [])
    raw = write("../disk.raw", text.ljust(1 << 20, "\0"))
    tool!("qemu-img", "convert", "-f", "raw", "-O", format, *options, raw, "#{@scratch}/disk")
    File.binread("#{@scratch}/disk")
  end

  def vmdk(text = "disk") = disk(text, format: "vmdk", options: %w[-o subformat=streamOptimized])

  def place(files, folder)
    files.each do |name, content|
      next write("#{folder}/#{name}", content) unless content.is_a?(Link)

      FileUtils.mkdir_p(File.dirname("#{folder}/#{name}"))
      File.symlink(content.target, "#{folder}/#{name}")
    end
  end

  def archive(files, *options)
    folder = Dir.mktmpdir("files", @scratch)
    place(files, folder)
    tool!("bsdtar", "-cf", "#{folder}.box", *options, *files.keys, chdir: folder, env: { "LC_ALL" => "C.UTF-8" })
    File.binread("#{folder}.box")
  end

  def libvirt_files(text = "disk")
    { "metadata.json" => '{"provider":"libvirt","format":"qcow2","virtual_size":1}', "box.img" => disk(text) }
  end

  def libvirt_box(text = "disk") = archive(libvirt_files(text))

  # `disks` maps file names to bytes. They are attached in reverse.
  def virtualbox_files(disks = { "one.vmdk" => vmdk })
    numbered = disks.keys.each_with_index.to_a
    ovf = <<~XML
      <Envelope xmlns:ovf="urn:ovf" xmlns:rasd="urn:rasd">
        #{numbered.map { |name, i| %(<File ovf:id="f#{i}" ovf:href="#{name}"/><Disk ovf:diskId="d#{i}" ovf:fileRef="f#{i}"/>) }.join}
        #{numbered.reverse.map { |_, i| "<Item><rasd:HostResource>/disk/d#{i}</rasd:HostResource></Item>" }.join}
      </Envelope>
    XML
    { "box.ovf" => ovf, "metadata.json" => '{"provider":"virtualbox"}' }.merge(disks.compact)
  end

  # `versions` maps each version to its providers' entries, in which the name defaults to libvirt.
  def catalog(name, versions)
    list = versions.map do |version, entries|
      { version: version, providers: [entries].flatten.map { |entry| { name: "libvirt" }.merge(entry) } }
    end
    JSON.generate(name: name, versions: list)
  end

  # Puts team/base on the server, in each of `versions`.
  def publish(*versions)
    url = server.serve("/base.box", @published ||= libvirt_box)
    server.serve("/team/base", catalog("team/base", versions.to_h { |version| [version, { url: url }] }))
  end

  def give_to_vagrant(path, files = libvirt_files) = place(files, "#{env["VAGRANT_HOME"]}/boxes/#{path}")

  def add(bytes, *options, name: "base") = vprov("box", "add", "--name", name, *options, write("../new.box", bytes))
  def add!(...) = add(...).tap { |result| assert_equal 0, result.status, result.text }

  def listed = vprov!("box", "list").out.lines(chomp: true).grep(/\(/).map { |line| line.squeeze(" ") }

  def data_files
    Dir.glob("#{env["XDG_DATA_HOME"]}/**/*").select { |path| File.file?(path) }.grep_v(%r{/locks/})
  end

  def record_file = data_files.grep(/box\.json\z/).tap { |files| assert_equal 1, files.size }.first

  # What each disk of the one stored box starts with.
  def stored_disks
    JSON.parse(File.read(record_file))["drives"].map do |drive|
      image = File.expand_path(drive["file"], File.dirname(record_file))
      tool!("qemu-img", "convert", "-f", "qcow2", image, "#{@scratch}/disk.out")
      File.binread("#{@scratch}/disk.out", 64).delete("\0")
    end
  end

  def assert_nothing_stored(result, *parts)
    assert_refused result, *parts
    assert_empty data_files
  end
end
