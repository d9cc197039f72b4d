# frozen_string_literal: true

require_relative "../../support/docker_test"

# For `scripts/lab --podman`.
class PodmanTest < DockerTest
  def unaided!(*words) = vprov!(*words, env: { "DOCKER_HOST" => nil })

  def write_pair(variables)
    write("image/Dockerfile", "FROM lab/busybox\nVOLUME /from-image\n")
    vagrantfile(<<~RUBY)
      config.vm.provider "podman" do |podman|
        podman.build_dir = "image"
        podman.volumes = ["/data"]
        podman.env = #{variables}
      end
      %w[a b].each { |name| config.vm.define name }
      config.vm.provision "shell", inline: "hostname | tee /data/name /from-image/name"
    RUBY
  end

  def test_its_socket_is_found_and_no_volume_is_lost
    write_pair("OLD" => "set")
    assert_match(%r{Podman version [45]\S+ at unix:///run/podman/podman.sock}, unaided!("doctor").out)
    2.times { unaided!("up", "--provider", "podman") }
    assert_equal 4, owned("volume").size

    write_pair({})
    unaided!("reload", "a")
    assert_equal "a\na\nunset", inside('cat /data/name /from-image/name; echo "${OLD-unset}"', "a")
    unaided!("destroy", "-f", "a")
    assert_equal "b\nb", inside("cat /data/name /from-image/name", "b")
    unaided!("destroy", "-f")
    assert_nothing_left
    assert_empty docker("volume", "ls", "--quiet")
  end

  def test_a_restart_is_noticed_and_peers_reach_the_machine_at_once
    docker_vagrantfile("", %w[a b].map { "config.vm.define '#{_1}'" }.join("\n"))
    vprov!("up")
    reach = -> { assert_match "refused", inside("nc -w 2 a 9 2>&1 || true", "b") }
    reach.call
    vprov!("reload", "a")
    reach.call
    docker("restart", "--time", "0", container("a"))
    vprov!("up")
    assert_match(/ b$/, inside("cat /etc/hosts", "a"))
    reach.call
    assert_equal %w[no no], JSON.parse(vprov!("plan", "--format", "json").out)["machines"].map { _1["runs"] }
  end

  def test_a_container_that_ends_shows_why
    docker_vagrantfile('docker.cmd = ["sh", "-c", "echo last words; exit 3"]', 'config.vm.provision "shell", inline: "sleep 9"')
    assert_refused vprov("up"), "ended with status 3", "last words"
  end

  def test_a_socket_that_is_off
    docker_vagrantfile
    result = without_folders(["/run/podman"], VPROV, "up", "--provider", "podman", env: { "DOCKER_HOST" => nil })
    assert_refused result, "Podman does not answer", "systemctl --user enable --now podman.socket"
  end
end
