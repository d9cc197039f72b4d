# frozen_string_literal: true

require_relative "../../support/docker_test"
require_relative "../../support/far_host"

# The rarer hosts and containers behind ssh:// and tcp://.
class RemoteEnginesTest < DockerTest
  include FarHost

  WEB = 'docker.cmd = %w[httpd -f -p 80 -h /vagrant]; docker.ports = ["8080:80"]'

  def test_a_key_that_may_only_dial_serves_more_jobs_than_sshd_has_sessions
    docker_vagrantfile("", <<~'RUBY')
      14.times { |number| config.vm.define "m#{number}" }
      config.vm.provision "shell", inline: "hostname >/vagrant/$(hostname).seen"
    RUBY
    with_sshd("start", "-o", "DisableForwarding=yes", "-o", "ForceCommand=docker system dial-stdio") do
      assert_match "through `docker system dial-stdio`", vprov("doctor", "--provider", "docker").out
      vprov!("up")
      assert_equal 14, Dir["#{dir}/*.seen"].size
      bytes = Random.new(1).bytes(1_000_000)
      assert vprov!("ssh", "m0", "-c", "cat", input: bytes).out.b == bytes
      vprov!("destroy", "-f")
    end
  end

  def test_a_context_a_host_without_the_docker_program_and_a_build
    write("Dockerfile", "FROM lab/busybox\nRUN echo built >/built\n")
    vagrantfile('config.vm.provider("docker") { |docker| docker.build_dir = "." }')
    env.update("DOCKER_HOST" => nil, "DOCKER_CONTEXT" => "far")
    run_program(*%w[docker context create far --docker host=ssh://builder@far:22], env: { "DOCKER_CONTEXT" => nil })
    without_client = ["-o", "ForceCommand=PATH=/tmp/tools; eval \"$SSH_ORIGINAL_COMMAND\""]
    far("run", "mkdir -p /tmp/tools && ln -sf /bin/sh /bin/cat /usr/bin/id /tmp/tools")
    with_sshd("start", *without_client) do
      vprov!("up")
      assert_equal "built\n", vprov!("ssh", "-c", "cat /built").out
    end
    with_sshd("start", "-o", "DisableForwarding=yes", *without_client) do
      assert_refused vprov("status"), "sshd does not forward its socket and the host has no docker program"
    end
    assert_refused vprov("status", env: { "DOCKER_HOST" => "ssh://builder@far/run/none" }), "that host has no /run/none"
    refute_match "hush", vprov("status", env: { "DOCKER_HOST" => "ssh://builder:hush@far" }).text
  end

  def test_a_login_that_the_user_keeps_open_serves_where_keys_do_not
    docker_vagrantfile
    config = write("#{Etc.getpwuid.dir}/.ssh/config", "ControlPath #{@scratch}/master-%r\n")
    assert system(*%w[ssh -MNf builder@far], err: File::NULL)
    # From now on, only root's key is read.
    far("run", "chmod 600 /run/far/user_key.pub")
    vprov!("up")
    assert system(*%w[ssh -O exit builder@far], err: File::NULL), "vprov has ended the user's login"
    assert_refused vprov("status"), "builder@far refused the login"
  ensure
    far("run", "chmod 644 /run/far/user_key.pub")
    File.delete(config)
  end

  def test_subnets_keep_clear_of_the_engines_host_and_not_of_the_workstation
    far("run", "ip link add lan type bridge && ip address add 192.168.71.1/24 dev lan && ip link set lan up")
    root!("ip address add 192.168.72.1/24 dev near")
    docker_vagrantfile("", 'config.vm.network "private_network", ip: "192.168.71.5"')
    assert_refused vprov("up"), "clashes with the engine host's interface lan"
    docker_vagrantfile("", 'config.vm.network "private_network", ip: "192.168.72.5"')
    vprov!("up")
  end

  def test_a_machine_with_systemd_sshd_and_a_udp_port
    docker_vagrantfile("docker.systemd = true; docker.has_ssh = true", <<~'RUBY', image: "lab/debian")
      config.vm.network "forwarded_port", guest: 5353, host: 5353, protocol: "udp"
      config.vm.provision "shell", privileged: false, inline: <<~'SH'
        stat -c %U /vagrant/Vagrantfile >/vagrant/owner
        setsid perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(LocalPort => 5353, Proto => "udp");
          $s->send(uc $text) while $s->recv($text, 99)' </dev/null >/dev/null 2>&1 &
      SH
    RUBY
    vprov!("up")
    assert_equal "vagrant\n", File.read("#{dir}/owner")
    UDPSocket.open do |client|
      eventually("the echo", tries: 40) do
        client.send("hello", 0, "127.0.0.1", 5353)
        client.wait_readable(0.5) && client.recv(99) == "HELLO"
      end
    end

    # As after a restart of the workstation.
    Process.kill("KILL", -Integer(File.read(Dir["#{env['XDG_STATE_HOME']}/**/forward.pid"].first)))
    eventually("the port's end") { !listening?(2222) }
    write("ssh.conf", vprov!("ssh-config").out)
    assert_equal "vagrant\n", run_program(*%w[ssh -F ssh.conf default whoami]).out
  end

  def test_a_job_reads_and_writes_the_folder
    write("in", "input")
    docker_vagrantfile('docker.remains_running = false; docker.cmd = %w[cp /vagrant/in /vagrant/out]
                        docker.create_args = %w[--user 1234 --read-only]')
    vprov!("up")
    assert_equal "input", File.read("#{dir}/out")
  end

  def test_what_a_stopped_container_wrote_outlives_it
    other = File.dirname(write("../other/file", ""))
    docker_vagrantfile("", <<~RUBY)
      config.vm.synced_folder "../other", "/other"
      config.vm.network "forwarded_port", guest: 80, host: 8080
    RUBY
    write_and_die = lambda do |name|
      vprov!("up")
      inside("echo late >/vagrant/#{name}")
      docker("kill", container)
    end
    write_and_die.call("halted")
    vprov!("halt")
    assert_equal "late\n", File.read("#{dir}/halted")
    refute listening?(8080)

    write_and_die.call("destroyed")
    FileUtils.rm_r(other)
    vprov!("destroy", "-f")
    assert_equal "late\n", File.read("#{dir}/destroyed")
    assert_nothing_left
  end

  def test_an_image_without_a_shell_gets_its_files_and_ports
    write("page", "served")
    write("Dockerfile", "FROM lab/busybox AS tools\nFROM scratch\nCOPY --from=tools /bin/busybox /bin/httpd\n")
    vagrantfile(%(config.vm.provider("docker") { |docker| docker.build_dir = "."; #{WEB} }))
    assert_match "synced only when it starts and stops", vprov!("up").text
    eventually("the page") { page == "served" }
    docker("cp", write("../made", "made"), "#{container}:/vagrant/made")
    vprov!("destroy", "-f")
    assert_equal "made", File.read("#{dir}/made")
  end

  def test_an_image_without_findutils_and_tar_has_copies_that_go_both_ways
    write("d/old", "host")
    write("Dockerfile", "FROM lab/debian\nRUN rm /usr/bin/find /usr/bin/xargs /usr/bin/tar\nUSER 55\n")
    vagrantfile(<<~RUBY)
      config.vm.provider("docker") { |docker| docker.build_dir = "."; docker.create_args = ["--tmpfs", "/vagrant/a 1"] }
      config.vm.provision "shell", inline: "cd /vagrant; mkdir roots; echo x >'a 1/inner'; ln -s . roots/a; ln -s . roots/b"
    RUBY
    refute_match "lacks", vprov!("up").text
    assert_refused vprov("download", "/vagrant/roots", "loop"), "Too many levels"
    vprov!("ssh", "-c", "cd /vagrant; rm -r d && echo guest >roots/new")
    assert_equal %w[roots/new], Dir.glob("{d,*/inner,*/new}", base: dir)
    inside("echo late >/vagrant/late")
    docker("kill", container)
    vprov!("destroy", "-f")
    assert_equal "late\n", File.read("#{dir}/late")
  end

  def test_an_image_without_stat_loses_nothing
    %w[kept guests hosts both].each { write(_1, "old") }
    write("Dockerfile", "FROM lab/debian\nRUN mv /usr/bin/stat /stat\n")
    vagrantfile('config.vm.provider("docker") { |docker| docker.build_dir = "." }')
    assert_match "lacks sh or stat", vprov!("up").text
    inside("cd /vagrant; mkdir d; for name in d/new guests both; do echo guest >$name; done; chown 5 d/new; rm kept")
    %w[hosts both].each { write(_1, "host") }
    vprov!("halt")
    assert_equal %w[old guest guest host host guest],
                 %w[kept d/new guests hosts both both.from-default].map { File.read("#{dir}/#{_1}").chomp }
    vprov!("up")
    assert_equal "oldhosthost5", inside("cd /vagrant; cat kept hosts both; /stat -c %u d/new")

    inside("mv /stat /usr/bin; echo late >/vagrant/late")
    docker("restart", "--time=0", container)
    refute_match "lacks", vprov!("up").text
    assert_equal ["late\n", []], [File.read("#{dir}/late"), Dir["#{dir}/*.from-default.*"]]
  end

  # 0.3.0 made on a tcp:// engine what is still made behind a local socket.
  def test_an_old_machine_on_tcp_keeps_its_data_and_gets_the_workstations_folders_and_ports
    write("page", "served")
    far("run", "mkdir -p #{dir} && echo far >#{dir}/page")
    docker_vagrantfile(WEB)
    old, tcp = "unix://#{@scratch}/socket", "tcp://127.0.0.1:2375"
    serve(2375, *%W[ssh -N -L #{@scratch}/socket:/run/docker.sock -L 2375:/run/docker.sock builder@far]) do
      vprov!("up", env: { "DOCKER_HOST" => old })
      Dir["#{env['XDG_STATE_HOME']}/**/{engine,*.json}"].each { File.write(_1, File.read(_1).gsub(old, tcp)) }
      on_tcp = { env: { "DOCKER_HOST" => tcp } }
      assert_match "vprov reload default", vprov!("up", **on_tcp).text
      assert_equal "far\n", vprov!("ssh", "-c", "echo kept >/data; cat /vagrant/page", **on_tcp).out

      assert_match "stays at that path on the engine's host", vprov!("reload", **on_tcp).text
      eventually("the page") { page == "served" }
      assert_equal "kept\n", vprov!("ssh", "-c", "cat /data", **on_tcp).out
      refute_match "reload", vprov!("up", **on_tcp).text
      vprov!("destroy", "-f", **on_tcp)
    end
    assert_refused vprov("up", env: { "DOCKER_HOST" => tcp }), "cannot reach Docker at #{tcp}"
    assert_equal "far", far("run", "cat #{dir}/page")
    assert_nothing_left
  end

  def test_another_engine_behind_the_same_address_is_not_taken_for_the_machines_own
    docker_vagrantfile
    vprov!("up")
    with_empty_engine do
      with_sshd("start", "-o", "SetEnv=DOCKER_HOST=unix:///tmp/empty") do
        assert_refused vprov("destroy", "-f"), "but another engine answers there now"
      end
    end
    vprov!("ssh", "-c", "true")
  end

  # Without the interrupt, the login would wait for its greeting and then fail with status 1.
  def test_ctrl_c_ends_a_login_to_a_silent_host
    docker_vagrantfile
    vprov!("up")
    TCPServer.open("127.0.0.1", 0) do |silent|
      %w[ssh tcp].each do |scheme|
        address = { "DOCKER_HOST" => "#{scheme}://127.0.0.1:#{silent.addr[1]}" }
        Open3.popen2e(env.merge(address), VPROV, "destroy", "-f", chdir: dir) do |_input, output, destroy|
          client = silent.accept
          Process.kill("INT", destroy.pid)
          refute_match(/cannot reach|failed/, output.read)
          assert_equal 130, destroy.value.exitstatus
          client.close
        end
      end
    end
  end

  private

  # An engine that has nothing answers at the far host's /tmp/empty.
  def with_empty_engine
    server = UNIXServer.new("#{@scratch}/empty")
    answering = Thread.new do
      loop do
        client = server.accept
        body = client.gets("\r\n\r\n").include?("/info") ? '{"ID": "other"}' : "[]"
        client.write "HTTP/1.1 200 OK\r\nApi-Version: 1.41\r\nConnection: close\r\n\r\n#{body}"
        client.close
      end
    end
    serve(2376, *%W[ssh -N -R /tmp/empty:#{server.path} -L 2376:/run/docker.sock far-root]) do
      eventually("the socket") { far("run", "chmod 666 /tmp/empty && echo there; true") == "there" }
      yield
    end
  ensure
    answering.kill.join
    server.close
  end

  def page = run_program("curl", "-s", "--noproxy", "*", "http://127.0.0.1:8080/page").out
end
