# frozen_string_literal: true

require_relative "../../support/remote_libvirt_test"

# A guest on another host, from a workstation that shares neither a folder nor a network with it.
class RemoteLibvirtGuestTest < RemoteLibvirtTest
  MIB = 1 << 20

  def ask(script) = vprov!("ssh", "-c", script).out

  def write_project
    write("copied/note", "by rsync")
    write("tools.iso", "a CD of the workstation".ljust(1 << 16, "\0"))
    write("play.yml", "- hosts: all\n  gather_facts: false\n  tasks: [raw: touch /tmp/by-ansible]\n")
    write("echo.py", <<~PYTHON)
      import socket
      s = socket.socket(type=socket.SOCK_DGRAM)
      s.bind(("", 5353))
      while True:
          data, sender = s.recvfrom(65536)
          s.sendto(data[::-1], sender)
    PYTHON
    vagrantfile(<<~RUBY)
      #{EMULATION}; config.vm.box = "lab/debian"; config.vm.boot_timeout = 900
      config.vm.provider("libvirt") { |v| v.storage :file, device: :cdrom, path: "tools.iso", bus: "scsi" }
      config.vm.synced_folder "copied", "/copied", type: "rsync"
      config.vm.network "forwarded_port", guest: 22, host: 8022
      config.vm.network "forwarded_port", guest: 5353, host: 5353, protocol: "udp"
      config.stage(:base, cache: true) { config.vm.provision "shell", inline: "head -c 30M /dev/urandom >/filler" }
      config.vm.provision "shell", inline: "echo first >>/vagrant/runs; systemd-run python3 /vagrant/echo.py"
      config.vm.provision "shell", inline: "[ -e /cut ] || { touch /cut; echo waiting for the cut; sleep 600; }"
      config.vm.provision "ansible", playbook: "play.yml"
    RUBY
  end

  def test_a_machine_works_as_on_this_computer
    write_project
    assert_up_outlasts_a_cut
    assert_equal "first\n", File.read("#{dir}/runs")
    write("late", "from the workstation")
    assert_equal "from the workstationby rsynca CD",
                 ask("ls /tmp/by-ansible >/dev/null && cat /vagrant/late /copied/note && sudo head -c4 /dev/sr0")
    assert_other_programs_log_in
    assert_ports_open_here
    assert_snapshots_stay_there
    vprov!("destroy", "-f")
    vprov!("cache", "prune")
    assert_nothing_left
  end

  def assert_up_outlasts_a_cut
    said = +""
    carried = bytes_carried do
      IO.popen(env, [VPROV, "up"], chdir: dir, err: %i[child out]) do |output|
        output.each_line { |line| far("drop") if (said << line).end_with?("| waiting for the cut\n") }
      end
    end
    assert_match(/SSH connection to .*builder@far/, said)
    box = Dir["#{ENV.fetch('VAGRANT_HOME')}/boxes/*debian/*/libvirt/box.img"].sum { File.size(_1) }
    assert_in_delta box * 1.01, carried, (box * 0.01) + (20 * MIB), "only the box travels, and only once"
    vprov!("up")
  end

  def assert_other_programs_log_in
    config = write("../ssh-config", vprov!("ssh-config").out)
    assert_equal "vagrant\n", run_program("ssh", "-F", config, "default", "whoami").text
    inventory = ".vagrant/provisioners/ansible/inventory"
    by_hand = run_program("ansible", "-i", inventory, "all", "-m", "raw", "-a", "whoami",
                          env: { "ANSIBLE_HOST_KEY_CHECKING" => "false", "ANSIBLE_SSH_ARGS" => "-oUserKnownHostsFile=/dev/null" })
    assert_match(/^vagrant/, by_hand.out, by_hand.text)
  end

  def answer_to(datagram)
    UDPSocket.open do |socket|
      socket.send(datagram, 0, "127.0.0.1", 5353)
      socket.recv(65_536) if socket.wait_readable(3)
    end
  end

  def assert_ports_open_here
    assert_match "SSH-2.0", TCPSocket.open("127.0.0.1", 8022, &:gets)
    eventually("UDP to come back after the cut", tries: 20) { answer_to("ping") == "gnip" }
  end

  def assert_snapshots_stay_there
    ask("head -c 20M /dev/urandom >before")
    carried = bytes_carried do
      vprov!("snapshot", "save", "one")
      ask("rm before")
      vprov!("snapshot", "restore", "one")
    end
    assert_operator carried, :<, 8 * MIB
    assert_equal "#{20 * MIB}\n#{30 * MIB}\n", ask("stat -c %s before /filler")
    eventually("UDP after the restore", tries: 20) { answer_to("pong") == "gnop" }
  end
end
