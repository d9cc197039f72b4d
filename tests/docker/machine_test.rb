# frozen_string_literal: true

require_relative "../support/docker_test"

# Containers with `systemd = true`.
class MachineTest < DockerTest
  def machine(settings = "", body = "") = docker_vagrantfile("docker.systemd = true; #{settings}", body, image: "lab/debian")
  def ask(script) = vprov!("ssh", "-c", script).out.chomp

  UNIT = <<~UNIT
    [Service]
    Type=oneshot
    RemainAfterExit=yes
    ExecStart=/bin/sh -c 'sleep 1; echo started >>/var/log/unit'
    ExecStop=/bin/sh -c 'sleep 1.5; echo stopped >>/var/log/unit'
    [Install]
    WantedBy=multi-user.target
  UNIT

  def write_server(hostname, memory)
    write("slow.service", UNIT)
    machine("", <<~RUBY)
      config.vm.hostname = "#{hostname}"
      config.vm.provider("virtualbox") { |vb| vb.memory = #{memory}; vb.cpus = 512 }
      config.vm.network "private_network", ip: "192.168.77.5"
      config.vm.network "private_network", type: "dhcp"
      config.vm.network "private_network", ip: "172.16.5.5"
      config.vm.provision "shell", reboot: true, inline: <<~SH
        set -e
        test "$(systemctl is-system-running) $PWD $USER" = "running /home/vagrant root"
        hostnamectl set-hostname edited
        sed -i '1i 10.1.2.3 mine' /etc/hosts
        sed -i '1i search example.test' /etc/resolv.conf
        cp /vagrant/slow.service /etc/systemd/system
        systemctl enable --now slow haproxy
        sysctl -w net.ipv4.ip_forward=1
      SH
      config.vm.provision "shell", inline: "cp /var/log/unit /var/log/seen"
    RUBY
  end

  def assert_edits_last(hostname)
    assert_equal [hostname, "10.1.2.3 mine", "search example.test", "active"],
                 ask("hostname; head -qn 1 /etc/hosts /etc/resolv.conf; systemctl is-active haproxy").lines(chomp: true)
    cards = ask("ip -4 -o address show").scan(/(eth\d) +inet (\S+)/).to_h
    assert_equal %w[192.168.77.5/24 172.16.5.5/24], cards.values_at("eth1", "eth3")
    assert_equal 4, cards.size
    assert_match(/\Adefault via/, ask("ip route show default"))
  end

  def test_a_server_through_its_life
    write_server("first", 300)
    assert_match "limited to 300 MiB of memory", vprov!("up").text
    assert_equal "systemd\nstarted\nstopped\nstarted", ask("cat /proc/1/comm /var/log/seen")
    assert_edits_last "edited"
    host = details["HostConfig"]
    assert_equal [false, 300 << 20], host.values_at("Privileged", "Memory")
    assert_operator host["NanoCpus"], :>=, 1_000_000_000
    assert_equal "/sys/fs/cgroup cgroup2", ask("findmnt -rn -O rw -t notmpfs -o TARGET,FSTYPE | grep ^/sys")

    vprov!("snapshot", "save", "edited")
    inside("sed -i 1d /etc/hosts")
    vprov!("snapshot", "restore", "edited")
    assert_edits_last "edited"
    write_server("second", 400)
    vprov!("reload")
    assert_edits_last "second"
    assert_equal "stopped\nstarted", ask("tail -n 2 /var/log/unit")
  end

  def assert_an_open_file_goes_at_once
    assert_equal "old 600\nnew\nkept\nkept", ask(<<~SH)
      set -e; mkdir /vagrant/open; cd /vagrant/open; echo old >replaced; echo kept >removed
      exec 3<replaced 4<removed 5<removed
      echo new >draft; mv draft replaced; rm removed; chmod 600 /dev/fd/3
      echo "$(cat <&3) $(stat -L -c %a /dev/fd/3)"; cat replaced /dev/fd/4; rm replaced; ls -A
      cd ..; rmdir open; read -r line <&5; echo "$line"
    SH
    refute_path_exists "#{dir}/open"
  end

  def test_the_user_and_the_folders
    File.chmod(0o700, dir)
    env["XDG_STATE_HOME"] = "#{dir}/state"
    write("../data/old", "old")
    write("../fixed/old", "old")
    machine('docker.volumes = ["/vagrant/a volume"]', <<~RUBY)
      config.ssh.username = "operator-1"
      config.vm.synced_folder "../data", "/vagrant/data", owner: "www-data", group: "adm"
      config.vm.synced_folder "../fixed", "/fixed", mount_options: ["ro"]
      config.vm.provision "shell", inline: <<~SH
        set -e
        cd /vagrant
        install -d -m 700 -o daemon root
        install -m 6700 /bin/true root/program
        echo root | tee root/file data/new "a volume/file"
        ln -s file root/link; ln root/file root/hard; mv root/hard root/moved; truncate -s 4 root/moved
        ./root/program
        ! mknod device c 1 3
      SH
      config.vm.provision "shell", privileged: false, inline: 'echo " $USER $PWD $(sudo id -u)" >>/vagrant/root/link'
    RUBY
    vprov!("up")
    assert_equal "root operator-1 /home/operator-1 0\n", File.read("#{dir}/root/file")
    written = Dir.glob("#{dir}/{root{,/*},../data/new}").map { File.lstat(_1) }
    assert_equal [[Process.uid, 0]] * 6, written.map { [_1.uid, _1.mode & 0o6000] }
    assert_equal ["operator-1:operator-1", "www-data:adm", "root:root"],
                 ask("cd /vagrant; stat -c %U:%G root data/new 'a volume/file'").split
    File.write("#{dir}/root/file", "from the host")
    assert_equal "from the host", ask("cat /vagrant/root/file")
    assert_match "Read-only", vprov("ssh", "-c", "sudo touch /fixed/new").text
    assert_empty ask("sudo ls -A /vagrant/state/vprov")
    assert_an_open_file_goes_at_once
  end

  def test_each_network_without_an_address_is_a_card_on_its_own_segment
    machine("", <<~RUBY)
      { a: %w[left right right], b: %w[right right] }.each do |name, segments|
        config.vm.define(name) do |node|
          segments.each { node.vm.network "private_network", type: "dhcp", virtualbox__intnet: _1 }
          node.vm.network "private_network", ip: "192.168.255.\#{segments.size - 1}", netmask: ENV.fetch("MASK", "24")
        end
      end
    RUBY
    assert_refused vprov("up", env: { "MASK" => "255.255.255.252" }), "192.168.255.0/30", "wider netmask"
    vprov!("up")
    a, b = %w[a b].map { inside("ip -4 -o address show", _1).scan(/(eth\d) +inet (\S+)\.\d+/).sort.map(&:last) }
    assert_equal [5, "192.168.255"], [a.uniq.size, a.last]
    assert_equal a.values_at(0, 2, 3, 4), b
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  def test_settings_that_conflict
    machine('docker.cmd = ["sh"]; docker.create_args = %w[--cgroupns host --init]')
    assert_refused vprov("validate"), "Vagrantfile:4", "'cmd' cannot", "'--cgroupns host' cannot", "'--init' cannot"
    machine("", 'config.ssh.username = "a b"')
    assert_refused vprov("validate"), "Vagrantfile:6", "'a b' cannot be the name"
  end
end
