# frozen_string_literal: true

require_relative "../support/docker_test"

class SettingsTest < DockerTest
  def test_settings_reach_the_container
    docker_vagrantfile(<<~RUBY, 'config.vm.hostname = "web.example.test"')
      docker.name = "chosen"
      docker.cmd = %w[sleep 1000]
      docker.env = { "TEXT" => "a 'b' $c é", NUMBER: 7 }
      docker.expose = [80, "53/udp"]
      docker.stop_timeout = 0
    RUBY
    vprov!("up")
    assert_equal "/chosen", details["Name"]
    assert_equal %w[sleep 1000], details.dig("Config", "Cmd")
    assert_equal %w[53/udp 80/tcp], details.dig("Config", "ExposedPorts").keys.sort
    assert_equal "a 'b' $c é|7|web.example.test", inside('echo "$TEXT|$NUMBER|$(hostname)"')
  end

  def test_create_args_reach_the_container
    docker_vagrantfile(<<~RUBY, 'config.vm.provision "shell", inline: "echo step as $(id -u)", privileged: false')
      docker.create_args = %w[--cap-add NET_ADMIN --tmpfs /scratch --ulimit nofile=777 --add-host other:10.9.9.9
                              --sysctl net.ipv4.ip_default_ttl=42 --device /dev/null:/dev/sink -u 1234 -w /tmp
                              --security-opt no-new-privileges]
    RUBY
    assert_match "step as 1234", vprov!("up").text
    assert_equal "777 42 /tmp", inside("echo $(ulimit -n) $(cat /proc/sys/net/ipv4/ip_default_ttl) $PWD")
    assert_match(/^10\.9\.9\.9\s+other$/, inside("test -c /dev/sink && cat /etc/hosts"))
    assert_match "tmpfs /scratch", inside("cat /proc/mounts")
    assert_equal ["NET_ADMIN"], details.dig("HostConfig", "CapAdd")
  end

  def test_a_network_of_the_users_is_joined_and_left_in_place
    docker("network", "create", "theirs")
    docker_vagrantfile("docker.create_args = %w[--net theirs --network-alias shop]")
    vprov!("up")
    assert_includes details.dig("NetworkSettings", "Networks", "theirs", "Aliases"), "shop"
    docker_vagrantfile("docker.create_args = %w[--network=bridge]")
    vprov!("reload")
    assert_equal %w[bridge], details.dig("NetworkSettings", "Networks").keys.grep_v(/\Avprov_/)
    vprov!("destroy", "-f")
    docker("network", "rm", "theirs")
    docker_vagrantfile("docker.create_args = %w[--net host]")
    assert_refused vprov("validate"), /:4: '--network host'/
    docker_vagrantfile("docker.create_args = %w[--network-alias shop]")
    assert_refused vprov("validate"), "config.hostmanager.aliases"
  end

  def test_env_files_logs_and_health_checks_come_and_go
    write("app.env", "A=file\r\nB=file\r\n")
    flags = "--env-file app.env -e B=flag"
    docker_vagrantfile("docker.create_args = %w[#{flags} --log-driver local --log-opt max-size=1m " \
                       "--health-cmd true --health-interval 200ms --health-retries 2]")
    vprov!("up")
    assert_equal "file flag", inside("echo $A $B")
    assert_equal({ "Type" => "local", "Config" => { "max-size" => "1m" } }, details.dig("HostConfig", "LogConfig"))
    eventually("health") { details.dig("State", "Health", "Status") == "healthy" }

    write("app.env", "C=edited\n")
    vprov!("reload")
    assert_equal "flag edited", inside("echo $A $B $C")
    docker_vagrantfile("docker.create_args = %w[#{flags}]")
    vprov!("reload")
    assert_nil details.dig("State", "Health")
    docker_vagrantfile("docker.create_args = %w[--env-file missing.env]")
    assert_refused vprov("validate"), /:4: .*missing.env/
  end

  def test_only_a_container_with_the_users_folders_has_no_selinux_label
    docker_vagrantfile
    vprov!("up")
    assert_equal ["label=disable"], details.dig("HostConfig", "SecurityOpt")
    docker_vagrantfile("docker.volumes = %w[.:/vagrant:z named:/named]")
    vprov!("reload")
    assert_nil details.dig("HostConfig", "SecurityOpt")
    vprov!("destroy", "-f")
    docker("volume", "rm", "named")
  end

  def test_every_wrong_setting_is_reported_with_its_line
    docker_vagrantfile(<<~RUBY)
      docker.create_args = %w[--link all]
      docker.prots = ["80:80"]
      docker.ports = ["eighty"]
      docker.volumes = ["a:b"]
      docker.force_host_vm = true
      docker.git_repo = "repo.git"
    RUBY
    assert_refused vprov("up"), /:4: .*'--link'/, /:5: .*'prots'/, "Did you mean 'ports'?", /:6: .*'eighty'/,
                   /:7: .*'a:b'/, /:8: .*force_host_vm/, /:9: image and git_repo/
    assert_nothing_left
  end

  def test_settings_without_effect_are_named
    docker_vagrantfile("docker.compose = true", <<~RUBY)
      config.vm.synced_folder ".", "/code", type: "rsync", owner: "web"
      config.vm.network "public_network"
      config.vm.disk :disk, name: "data", size: "1GB"
    RUBY
    said = vprov!("validate").text
    [/:4: 'compose'/, /:6: .*'rsync'.*bind mount/, /:6: .*'owner'/, /:7: .*public network/, /:8: .*no disks/]
      .each { |notice| assert_match notice, said }
  end

  def test_a_bare_shell_keeps_running_reaps_orphans_and_lets_daemons_stop
    docker_vagrantfile("docker.stop_timeout = 60", <<~'RUBY')
      config.vm.provision "shell", inline: <<~SH
        sh -c 'trap "echo stopped > /vagrant/daemon; exit" TERM; while sleep 0.1; do :; done' >/dev/null 2>&1 &
      SH
    RUBY
    vprov!("up")
    inside("(sleep 0.05 &) ; sleep 0.3")
    refute_match(/^State:\s+Z/, inside("cat /proc/[0-9]*/status; true"))
    vprov!("halt")
    assert_equal 0, details.dig("State", "ExitCode")
    assert_equal "stopped\n", File.read("#{dir}/daemon")
  end

  def test_an_entry_point_runs_before_the_command_unless_it_is_a_bare_shell
    File.chmod(0o755, write("enter", "#!/bin/sh\necho entered > /proof\nexec \"$@\"\n"))
    docker_vagrantfile("", <<~RUBY)
      { script: %w[/vagrant/enter sh], shell: %w[sh] }.each do |name, (entry, *command)|
        config.vm.define name do |machine|
          machine.vm.provider "docker" do |docker|
            docker.create_args = ["--entrypoint", entry]
            docker.cmd = command
          end
        end
      end
    RUBY
    vprov!("up")
    assert_equal "entered", inside("cat /proof", "script")
    assert_equal "alive", inside("echo alive", "shell")
  end

  def test_a_command_that_ends_is_an_error_unless_it_is_meant_to
    command = 'docker.cmd = ["sh", "-c", "echo last words; exit 3"]'
    docker_vagrantfile(command, 'config.vm.provision "shell", inline: "sleep 5"')
    assert_refused vprov("up"), "status 3", "last words", "remains_running"
    vprov!("destroy", "-f")

    docker_vagrantfile("#{command}; docker.remains_running = false")
    vprov!("up")
    assert_match "stopped", vprov!("status").out
  end

  def test_suspend_pauses
    docker_vagrantfile
    vprov!("up")
    vprov!("suspend")
    assert details.dig("State", "Paused")
    assert_match "paused", vprov!("status").out
    vprov!("resume")
    assert_equal "awake", inside("echo awake")
  end

  def test_a_container_made_from_a_machines_image_is_left_alone
    docker_vagrantfile
    vprov!("up")
    docker("commit", container, "users/copy")
    copy = docker("create", "users/copy")
    vprov!("destroy", "-f")
    docker("rm", copy)
    assert_match "Untagged", docker("rmi", "users/copy")
  end
end
