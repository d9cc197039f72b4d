# frozen_string_literal: true

require "digest"
require_relative "../../support/remote_libvirt_test"

# What needs a remote libvirtd, but no guest: these machines have nothing to boot.
class RemoteLibvirtHostTest < RemoteLibvirtTest
  # `settings` are on line 3.
  def machine(settings = "", more = "")
    vagrantfile(<<~RUBY)
      #{EMULATION}
      config.vm.provider("libvirt") { |v| v.memory = 16; v.boot "hd"; v.storage :file, size: "1G", type: "raw"; #{settings} }
      #{more}
    RUBY
  end

  def test_two_people_share_the_host
    machine "", 'config.vm.network "private_network", type: "dhcp"; 2.times { config.vm.define "m#{_1}" }'
    # By another name for the host, so that no lock of this computer keeps the two apart.
    theirs = { chdir: twin_project, env: { "LIBVIRT_DEFAULT_URI" => "qemu+ssh://colleague@192.0.2.2/system",
                                           "XDG_STATE_HOME" => "#{@scratch}/theirs" } }
    [{}, theirs].map { |person| Thread.new { vprov!("up", **person) } }.each(&:join)
    assert_equal 4, domains.size
    assert_equal 4, networks.map { virsh("net-dumpxml", _1)[/<ip .*?address='(.*?)'/, 1] }.uniq.size
    vprov!("destroy", "-f")
    assert_equal 2, vprov!("status", **theirs).out.scan("running").size
    vprov!("destroy", "-f", **theirs)
    assert_nothing_left
  ensure
    vprov("destroy", "-f", **theirs)
  end

  def test_a_copy_on_another_workstation_leaves_the_original_alone
    machine "", 'config.vm.define "mine"'
    vprov!("up")
    before = networks.map { virsh("net-dumpxml", _1) } + domains + volumes
    theirs = { chdir: twin_project, env: { "XDG_STATE_HOME" => "#{@scratch}/theirs" } }
    FileUtils.cp_r("#{dir}/.vagrant", theirs[:chdir])
    assert_refused vprov("up", **theirs), "holds no record"
    File.write("#{theirs[:chdir]}/Vagrantfile", File.read("#{dir}/Vagrantfile").sub('"mine"', '"theirs"'))
    assert_refused vprov("up", **theirs), "another copy of this project", ".vagrant/vprov/id"
    vprov!("destroy", "-f", **theirs)
    assert_equal before, networks.map { virsh("net-dumpxml", _1) } + domains + volumes
    FileUtils.rm_r("#{theirs[:chdir]}/.vagrant")
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  def while_networks_are_locked
    name = "vprov-libvirt-#{Digest::SHA256.hexdigest("libvirt's networks")}-$(stat -Lc %i /proc/self/ns/net)"
    IO.popen([ENV.fetch("LAB_FAR"), "run", "mkdir /tmp/#{name}; flock /tmp/#{name} -c 'echo; cat'; rmdir /tmp/#{name}"], "r+") do |holder|
      holder.gets
      yield
    end
  end

  def kill_at_lock(*words)
    IO.popen(env, [VPROV, *words], chdir: dir, err: %i[child out]) do |output|
      assert(output.each_line.any? { _1.include?("waiting for libvirt's networks") })
      Process.kill("KILL", output.pid)
    end
    eventually("the waiter to end") { far("run", "pgrep -u builder flock; true").empty? }
  end

  def test_a_lock_is_the_hosts_and_ends_with_its_holder
    machine
    while_networks_are_locked do
      kill_at_lock("up")
      assert_empty networks
    end
    vprov!("up")
  end

  def test_subnets_devices_and_files_are_the_hosts
    far("run", "ip link add theirs type bridge; ip address add 10.77.0.1/24 dev theirs; truncate -s 1M /var/lib/libvirt/there.raw")
    machine "", 'config.vm.network "private_network", ip: "10.77.0.5"'
    assert_refused vprov("up"), "Vagrantfile:4", "theirs"
    machine "", 'config.vm.network "public_network", dev: "near"'
    assert_refused vprov("up"), "no network device 'near'", "theirs"
    machine %(v.storage :file, path: "#{write('here.raw', 'data')}")
    assert_refused vprov("up"), "Vagrantfile:3", "is on this computer, and QEMU runs on far"
    machine 'v.kernel = "/no/kernel"'
    assert_refused vprov("up"), "Vagrantfile:3", "here or on far"
    machine 'v.serial type: "unix", source: { mode: "bind", path: "/var/lib/libvirt/there.raw" }'
    assert_refused vprov("up"), "QEMU would replace it"
    machine 'v.storage :file, path: "/var/lib/libvirt/there.raw"', 'config.vm.network "public_network", dev: "theirs"'
    vprov!("up")
    assert_match(%r{there\.raw.*<source bridge='theirs'/>}m, virsh("dumpxml", domains.first))
    assert_operator bytes_carried { vprov!("snapshot", "save", "one") }, :<, 1 << 20
    assert_empty far("run", "find /var/lib/libvirt/images -name '*.raw' -printf '%s %k\n' | awk '$1 != 2^30 || $2 > 1024'")
  ensure
    far("run", "ip link delete theirs; rm /var/lib/libvirt/there.raw")
  end

  def test_a_machine_belongs_to_its_engine
    machine 'v.host = "far"; v.connect_via_ssh = true; v.username = "builder"'
    vprov!("up")
    ['v.uri = "qemu:///system"', 'v.uri = "qemu+ssh://builder@far:23/system"'].each do |other|
      machine other
      [%w[up], %w[status], %w[halt], %w[reload], %w[destroy -f], %w[snapshot save one]].each do |command|
        assert_refused vprov(*command), "belongs to the engine at qemu+ssh://far/system"
      end
    end
    machine
    assert_refused vprov("status", env: { "LIBVIRT_DEFAULT_URI" => nil }), "but qemu:///system is selected"
    assert_match "running", vprov!("global-status", env: { "LIBVIRT_DEFAULT_URI" => nil }).out
    refute_match "reload", vprov!("up", env: { "LIBVIRT_DEFAULT_URI" => "qemu+ssh://colleague@far/system" }).text
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  def test_a_project_that_moves_after_a_kill_leaves_no_network
    machine
    vprov!("up")
    eventually("its locks to go") { locks.empty? }
    while_networks_are_locked { kill_at_lock("destroy", "-f") }
    assert_equal [0, 1], [domains.size, networks.size]
    [%w[up], %w[destroy -f]].each { vprov!(*_1, env: { "LIBVIRT_DEFAULT_URI" => "qemu:///session" }) }
    assert_nothing_left
  end

  def test_trouble_with_the_host_is_named
    machine
    assert_match(/forwarding +allowed.*virsh +on far/m, vprov!("doctor").out)
    with_sshd("stop") { assert_refused vprov("up"), "cannot reach builder@far over SSH" }
    with_sshd("new-host-key") { assert_refused vprov("up"), "the host key of builder@far has changed" }
    with_sshd("start", "-o", "AllowTcpForwarding=no") { assert_refused vprov("doctor"), "forbids forwarding" }
    assert_refused vprov("doctor", env: { "LIBVIRT_DEFAULT_URI" => "qemu+tcp://far/system" }), "only be reached by SSH"
    machine 'v.socket = "/no/socket"; v.host = "far"; v.username = "builder"; v.connect_via_ssh = true'
    assert_refused vprov("up"), "cannot reach libvirtd at qemu+ssh://far/system?socket=/no/socket"
    machine
    vprov!("up")
  end

  def test_the_uris_parameters_say_how_to_log_in
    key = write("../a key", File.read("/run/keys/#{Etc.getpwuid.name}"))
    File.chmod(0o600, key)
    ssh = write("../bare-ssh", "#!/bin/sh\nexec ssh -F /dev/null \"$@\"\n")
    File.chmod(0o700, ssh)
    uri = "qemu+ssh://builder@192.0.2.2:22/system?command=#{ssh}&known_hosts=#{@scratch}/known&keyfile=#{key.sub(' ', '%20')}"
    machine "v.uri = #{uri.dump}"
    assert_refused vprov("up"), "is not known"
    machine "v.uri = #{"#{uri}&no_verify=1".dump}"
    vprov!("up")
    with_sshd("new-host-key") { assert_refused vprov("status"), "has changed" }
  end
end
