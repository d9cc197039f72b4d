# frozen_string_literal: true

require_relative "../support/docker_test"
require_relative "../support/far_host"

# An engine that only sshd leads to. tests/ci/remote/docker_test.rb has the rarer cases.
class RemoteTest < DockerTest
  include FarHost

  def test_folders_and_ports_are_the_workstations
    sockets_of_others = forward_sockets
    write("in", "from here")
    write("fixed/file", "fixed")
    write("one.conf", "old")
    docker_vagrantfile(<<~SETTINGS, <<~RUBY)
      docker.volumes = ["./one.conf:/etc/one.conf", "/run/far:/far:ro"]
      docker.cmd = ["sh", "-c", "cp /vagrant/in /at-start; trap 'echo bye >/vagrant/last; exit' TERM; httpd -f -p 80 -h /vagrant & wait"]
    SETTINGS
      config.vm.synced_folder "fixed", "/fixed", mount_options: ["ro"]
      config.vm.network "forwarded_port", guest: 80, host: 8080
      config.vm.provision "shell", inline: "cp /at-start /vagrant/out; echo new >/etc/one.conf; test -e /far/sshd && ! touch /fixed/x"
    RUBY
    TCPServer.open("127.0.0.1", 8080) { assert_refused vprov("up"), "host port 8080 is already in use" }
    vprov!("up")
    assert_equal ["from here", "new\n"], %w[out one.conf].map { File.read("#{dir}/#{_1}") }
    assert_equal ["from here", "8080\n"], [fetch("in"), vprov!("port", "--guest", "80").out]
    write("one.conf", "edited ")
    vprov!("ssh", "-c", "echo twice >>/etc/one.conf; mkdir -p /var; find /var -name one.conf -exec rm {} +")
    assert_equal "edited twice\n", File.read("#{dir}/one.conf")
    refute_match "8080", far("run", "ss -Hltn")

    vprov!("halt")
    refute listening?(8080)
    assert_equal "bye\n", File.read("#{dir}/last")
    write("in", "changed")
    vprov!("up")
    assert_equal "changed fixed", vprov!("ssh", "-c", 'echo "$(cat /at-start) $(cat /fixed/file)"').out.chomp

    far("drop")
    eventually("the port's return") { fetch("in") == "changed" }
    vprov!("destroy", "-f")
    refute listening?(8080)
    eventually("the sockets' end") { (forward_sockets - sockets_of_others).empty? }
    assert_nothing_left
    assert_equal "changed", File.read("#{dir}/in")
  end

  def test_a_lost_host_is_named_and_the_next_up_goes_on
    docker_vagrantfile("", <<~RUBY)
      config.vm.provision "shell", inline: "echo first >>/log"
      config.vm.provision "shell", inline: "[ -e /once ] || { touch /once; echo waiting; sleep 600; }; echo second >>/log"
    RUBY
    Open3.popen2e(env, VPROV, "up", chdir: dir) do |_input, output, up|
      output.find { _1.include?("| waiting") }
      far("drop")
      assert_match "the SSH connection to builder@far was lost", output.read
      assert_equal 1, up.value.exitstatus
    end
    with_sshd("stop") { assert_refused vprov("up"), "cannot reach builder@far over SSH", "Connection refused" }
    with_sshd("new-host-key") { assert_refused vprov("destroy", "-f"), "the host key of builder@far has changed" }
    assert_refused vprov("status", env: { "DOCKER_HOST" => "ssh://stranger@far" }), "stranger@far refused the login"
    [%w[up], %w[status], %w[ssh -c true], %w[halt], %w[destroy -f]].each do |words|
      assert_refused vprov(*words, env: { "DOCKER_HOST" => nil }), "created on the Docker engine at ssh://builder@far"
    end
    vprov!("up")
    assert_equal "first\nsecond\n", vprov!("ssh", "-c", "cat /log").out
  end

  def test_what_the_workstation_cannot_take_holds_up_destroy_even_after_docker_rm
    docker_vagrantfile("", 'config.vm.synced_folder "out", "/out", create: true')
    vprov!("up")
    inside("echo late >/out/file")
    File.chmod(0o555, "#{dir}/out")
    assert_refused vprov("destroy", "-f"), "#{dir}/out/file", "Permission denied", "vprov destroy --no-sync default"
    docker("rm", "-f", container)
    assert_refused vprov("up"), "#{dir}/out/file"
    File.chmod(0o755, "#{dir}/out")
    vprov!("destroy", "-f")
    assert_equal "late\n", File.read("#{dir}/out/file")
    assert_nothing_left
  end

  private

  # All labs share that folder.
  def forward_sockets = Dir["/tmp/vprov-ssh-#{Process.euid}/*.to-*"]
  def fetch(name) = run_program("curl", "-s", "--noproxy", "*", "http://127.0.0.1:8080/#{name}").out
end
