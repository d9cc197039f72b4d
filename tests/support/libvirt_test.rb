# frozen_string_literal: true

require_relative "project_test"

# Tests against the private libvirtd of `scripts/lab --libvirt`.
class LibvirtTest < ProjectTest
  # One line, so that it shifts no line numbers. KVM can exist on a build machine and still not work.
  EMULATION = 'config.vm.provider("libvirt") { |v| v.driver = "qemu"; v.cpu_mode = "custom"; v.cpu_model = "qemu64" }'

  def setup
    flunk "Run this test inside scripts/lab --libvirt." unless ENV["IN_LAB"]
    super
    env["VAGRANT_DEFAULT_PROVIDER"] = "libvirt"
    @projects = [dir]
  end

  def teardown
    @projects&.each { |project| vprov("destroy", "-f", "--no-sync", chdir: project) }
    vprov("cache", "prune") if @projects # The tests of a file share one pool.
    super
  end

  # A second folder with the same name as the first, and the same Vagrantfile.
  def twin_project
    twin = File.dirname(write("../twin/project/Vagrantfile", File.read("#{dir}/Vagrantfile")))
    @projects << twin
    twin
  end

  # The path of NAME.qcow2 or NAME.box, which is made on first use. scripts/lib/disks has the names.
  def lab_disk(file)
    root!("#{ROOT}/scripts/lib/disks", file)
    File.join(ENV.fetch("LAB_DISKS"), file)
  end

  # Puts that disk among Vagrant's boxes, and returns the box's name.
  def lab_box(name)
    box = FileUtils.mkdir_p("#{ENV.fetch('VAGRANT_HOME')}/boxes/lab-VAGRANTSLASH-#{name}/0/libvirt").first
    root!("mount", "--bind", "-o", "ro", lab_disk(name), box) if Dir.empty?(box)
    "lab/#{name}"
  end

  def virsh(*words)
    result = run_program("virsh", "-q", *words)
    assert_equal 0, result.status, result.text
    result.out
  end

  def domains = virsh("list", "--all", "--name").split
  def networks = virsh("net-list", "--all", "--name").split

  def volumes
    virsh("pool-list", "--name").split.flat_map { |pool| virsh("vol-list", pool).lines.map { |line| line.split.first } }
  end

  # The lab has its own process table, and its SSH clients are all vprov's. An sshd is the lab's.
  def machine_processes
    processes = run_program("ps", "-eo", "stat=,args=").out.lines
    processes.grep(/^[^Z]\S* +\S*(ssh(?!d)|qemu-system|virtiofsd|dnsmasq.*vprov|sh -c .*forward)/)
  end

  def assert_nothing_left(except: [])
    assert_empty domains + networks + volumes.grep_v(/\Avprov-box-/) - except
    assert_empty machine_processes
  end
end
