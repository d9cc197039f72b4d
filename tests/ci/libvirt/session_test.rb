# frozen_string_literal: true

require "digest"
require_relative "../../support/libvirt_test"

# qemu:///session, for a user in no group.
class LibvirtSessionTest < LibvirtTest
  OUTSIDE = "198.51.100.1" # The lab's apt repository.

  def setup
    super
    as_root { Process.groups = [] }
    scratch = File.dirname(dir)
    # The second is too long for the sockets of a domain with the usual name.
    env.update("XDG_DATA_HOME" => "#{scratch}/my dätä", "XDG_CONFIG_HOME" => "#{scratch}/my ".ljust(54, "c"),
               "LIBVIRT_DEFAULT_URI" => "qemu:///session")
  end

  def test_a_user_who_cannot_reach_the_system_daemon_is_told_of_the_session
    vagrantfile("#{EMULATION}; config.vm.box = 'lab/debian'\nconfig.vm.network 'public_network'")
    assert_refused vprov("up"), "Vagrantfile:3", "cannot put a machine on a public network"
    vagrantfile("#{EMULATION}; config.vm.box = 'lab/debian'")
    report = vprov!("doctor").text
    assert_match "at qemu:///session", report
    refute_match(/dnsmasq|firewall/, report)
    %w[up doctor].each do |command|
      assert_refused vprov(command, env: { "LIBVIRT_DEFAULT_URI" => nil }), "usermod", "LIBVIRT_DEFAULT_URI=qemu:///session"
    end
    vagrantfile("#{EMULATION}; config.vm.provider('libvirt') { |v| v.boot 'network' }")
    vprov!("up")
    assert_equal 1, domains.size
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  # One story, since a VM takes long to boot.
  def test_a_cluster
    write_project
    vprov!("up", "a")
    assert_match "the host does not", vprov!("up", "b").text
    check_addresses
    check_the_host
    check_ports
    check_folder
    check_faults
    check_a_lost_switch
    check_a_moved_sshd
    check_snapshot
    check_another_project
    assert_refused vprov("up", "rival"), "Vagrantfile:", "10.0.0.2 is in use by the running machine 'a'"
    vprov!("destroy", "-f", "a")
    assert_match "Package:", on("b", "curl -sS #{OUTSIDE}/Packages | grep -m1 Package:")
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  def test_a_kill_during_a_boot_leaves_nothing_after_destroy
    write_project
    IO.popen(env, [VPROV, "up", "a"], chdir: dir, err: %i[child out]) do |output|
      eventually("its virtiofsd", tries: 1200) { machine_processes.any?(/virtiofsd/) }
      Process.kill("KILL", output.pid)
    end
    vprov!("destroy", "-f")
    eventually("its helpers to end") { machine_processes.empty? }
    assert_nothing_left
  end

  private

  def write_project
    vagrantfile(<<~RUBY)
      #{EMULATION}; config.vm.box = "lab/debian"; config.vm.boot_timeout = 900; config.ssh.port = 22
      { "a" => 2, "b" => 3, "rival" => 2 }.each do |name, number|
        config.vm.define name, autostart: name != "rival" do |node|
          node.vm.hostname = name
          node.vm.network "private_network", ip: "10.0.0.\#{number}"
          node.vm.network "private_network", type: "dhcp"
          node.vm.network "private_network", ip: "fd00::\#{number}"
          node.vm.provider("libvirt") { |v| v.suspend_mode = "managedsave" } if name == "b"
          node.vm.synced_folder ".", "/vagrant", disabled: name != "a"
          next unless name == "a"

          node.vm.network "forwarded_port", guest: 7000, host: 7001, auto_correct: true
          node.vm.network "forwarded_port", guest: 7000, host: 7002, protocol: "udp", auto_correct: true
          node.vm.network "forwarded_port", guest: 7000, host: 7003, protocol: "udp", guest_ip: "10.0.0.2", auto_correct: true
        end
      end
    RUBY
    # Each answers with the address at which it was reached.
    write("serve.py", <<~PYTHON)
      import socket, sys, threading
      def tcp(address):
          server = socket.create_server((address, 7000))
          while True:
              with server.accept()[0] as client: client.send(address.encode())
      def udp(address):
          server = socket.socket(type=socket.SOCK_DGRAM)
          server.bind((address, 7000))
          while True: server.sendto(address.encode(), server.recvfrom(99)[1])
      for address in sys.argv[1:]:
          for serve in tcp, udp: threading.Thread(target=serve, args=[address]).start()
    PYTHON
  end

  def on(machine, script, **options) = vprov!("ssh", machine, "-c", script, **options).out
  def switches = run_program("ps", "-C", "vprov-switch", "-o", "pid=,stat=").out.scan(/(\d+) [^Z]/).flatten.map(&:to_i)
  def machine_processes = super + switches.map(&:to_s)

  def assert_nothing_left
    super
    assert_empty(@folders.to_a.select { File.exist?(_1) })
  end

  # Those of `hosts` whose sshd greets the machine.
  def reached_from(machine, *hosts, **options)
    on(machine, "for h in #{hosts.join(' ')}; do timeout 4 bash -c \"read -r _ </dev/tcp/$h/22\" && echo $h; done; true",
       **options).split
  end

  def check_addresses
    assert_equal %w[10.231.130.2 10.0.0.2 172.28.128.2 fd00::2], on("a", "hostname -I").split
    assert_equal "10.0.0.3", on("a", "getent ahostsv4 b").split.first
    hosts = %w[b 10.231.130.3 10.0.0.3 172.28.128.3 fd00::3]
    assert_equal hosts, reached_from("a", *hosts)
    @folders = virsh("list", "--name").split.map { virsh("dumpxml", _1)[%r{/tmp/vprov-net-[^/]+}] }.uniq
    assert_equal([0o40700], @folders.map { File.stat(_1).mode })
  end

  def check_the_host
    assert_equal Digest::MD5.hexdigest(run_program("curl", "-sS", "#{OUTSIDE}/busybox").out),
                 on("a", "curl -sS #{OUTSIDE}/busybox | md5sum").split.first
    TCPServer.open("127.0.0.1", 0) do |server|
      assert_equal "28", on("a", "curl -sm 1 10.231.130.1:#{server.addr[1]}; echo $?").strip
      assert_equal :wait_readable, server.accept_nonblock(exception: false)
    end
  end

  def check_ports
    ssh_config = write("../ssh config", vprov!("ssh-config", "b").out)
    refute_match(/Port 22$/, File.read(ssh_config))
    assert_equal "b\n", run_program("ssh", "-F", ssh_config, "b", "hostname").out
    on("a", "cp /vagrant/serve.py .; setsid python3 serve.py 10.231.130.2 10.0.0.2 >/dev/null 2>&1 </dev/null &")
    eventually("the server") { on("a", "ss -Hltun sport 7000").lines.size == 4 }
    assert_ports_answer
  end

  def assert_ports_answer
    assert_equal "10.231.130.2", TCPSocket.open("127.0.0.1", 7001, &:read)
    { 7002 => "10.231.130.2", 7003 => "10.0.0.2" }.each do |port, address|
      UDPSocket.open do |client|
        client.send("?", 0, "127.0.0.1", port)
        assert client.wait_readable(20), "no answer on UDP port #{port}"
        assert_equal address, client.recv(99)
      end
    end
  end

  def check_folder
    assert_equal %w[virtiofs vagrant], on("a", "sudo touch /vagrant/made; findmnt -no FSTYPE /vagrant; stat -c %U /vagrant/made").split
    assert File.owned?("#{dir}/made")
  end

  def check_faults
    vprov!("net", "cut", "a", "--from", "b")
    assert_empty reached_from("a", "b")
    vprov!("net", "heal")
    vprov!("suspend", "b")
    assert_match "saved", vprov!("status", "b").out
    vprov!("resume", "b")
    assert_equal %w[a], reached_from("b", "a")
  end

  def check_a_lost_switch
    assert_equal 1, switches.size
    Process.kill("KILL", *switches)
    eventually("the switch to end") { switches.empty? }
    assert_equal %w[b], reached_from("a", "b")
  end

  def check_a_moved_sshd
    on("b", "sudo /usr/sbin/sshd -p 2200")
    file = File.read("#{dir}/Vagrantfile")
    write("Vagrantfile", file.sub("config.ssh.port = 22", "config.ssh.guest_port = 2200"))
    assert_equal "2200", on("b", "echo $SSH_CONNECTION").split.last
    write("Vagrantfile", file)
  end

  def check_snapshot
    vprov!("snapshot", "save", "a", "warm")
    assert_match "resuming", vprov!("snapshot", "restore", "a", "warm").text
    assert_ports_answer
    assert_equal %w[a], reached_from("b", "a")
    assert_match "made", on("a", "ls /vagrant")
  end

  def check_another_project
    twin = twin_project
    vprov!("up", "b", chdir: twin)
    assert_equal %w[10.0.0.3], reached_from("b", "10.0.0.3", "10.0.0.2", "10.231.130.2", chdir: twin)
    vprov!("destroy", "-f", chdir: twin)
  end
end
