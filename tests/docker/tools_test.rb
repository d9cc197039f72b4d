# frozen_string_literal: true

require_relative "../support/docker_test"

# Programs that were written for Vagrant.
class ToolsTest < DockerTest
  SSHD = 'docker.has_ssh = true; docker.cmd = %w[/usr/sbin/sshd -D]'

  def python(code)
    FileUtils.ln_sf(VPROV, "#{FileUtils.mkdir_p("#{@scratch}/bin").first}/vagrant")
    result = run_program("/usr/bin/python3", "-c", code, env: { "PATH" => "#{@scratch}/bin:#{ENV.fetch('PATH')}" })
    assert_equal 0, result.status, result.text
    result.out.lines(chomp: true)
  end

  def test_python_vagrant_and_testinfra_drive_a_machine
    docker_vagrantfile(SSHD, 'puts "noise, with commas"; config.vm.provision "shell", inline: "touch /made"', image: "lab/debian")
    assert_equal ["2.4.9", "not_created", "running docker", "vagrant", "vagrant True", "True True", "True", "stopped", "not_created"],
                 python(<<~PYTHON)
                   import os, testinfra, vagrant
                   v = vagrant.Vagrant()
                   print(v.version())
                   print(v.status()[0].state)
                   v.up()
                   print(v.status()[0].state, v.status()[0].provider)
                   print(v.ssh(command="whoami").strip())
                   print(v.conf()["User"], os.path.samefile(v.keyfile(), ".vagrant/machines/default/docker/private_key"))
                   open("ssh.conf", "w").write(v.ssh_config())
                   host = testinfra.get_host("ssh://default", ssh_config="ssh.conf")
                   print(host.file("/made").exists, host.package("sudo").is_installed)
                   print("vagrant-libvirt" in [plugin.name for plugin in v.plugin_list()] and isinstance(v.box_list(), list))
                   v.halt()
                   print(v.status()[0].state)
                   v.destroy()
                   print(v.status()[0].state)
                 PYTHON
  end

  def test_machine_readable_output_is_rows_alone
    docker_vagrantfile("", 'config.vm.provision "shell", inline: "echo a,b; false"')
    rows = vprov("up", "--machine-readable").out.lines(chomp: true).map { _1.split(",") }
    assert(rows.all? { |row| row.first.match?(/\A\d+\z/) })
    assert_includes rows.map { _1.drop(1) }, ["default", "ui", "info", "| a%!(VAGRANT_COMMA)b"]
    assert_equal "error-exit", rows.last[2]
  end

  def test_the_example_plugin_has_the_same_effect_under_vagrant
    FileUtils.cp("#{ROOT}/examples/plugin/motd.rb", dir)
    text = File.read("#{ROOT}/examples/plugin/Vagrantfile")
    write("Vagrantfile", text.sub('docker.image = "debian:12"', "docker.image = 'lab/debian'; #{SSHD}"))
    env.merge!("VAGRANT_HOME" => "#{@scratch}/vagrant-home", "VAGRANT_CHECKPOINT_DISABLE" => "1")
    seen = ["vagrant", VPROV].map do |program|
      result = run_program(program, "up", "--provider", "docker")
      assert_includes result.out, "Wrote /etc/motd", result.text
      id = docker("ps", "--quiet", "--latest")
      docker("exec", id, "sh", "-c", "cat /etc/motd; stat -c '%U %a' /etc/motd").tap { run_program(program, "destroy", "-f") }
    end
    assert_equal ["Welcome, default on Linux\nroot 644"] * 2, seen
  end

  def test_proxy_settings_reach_steps_and_apt
    docker_vagrantfile("", <<~'RUBY', image: "lab/debian")
      config.vm.provision "shell", inline: 'echo "$http_proxy $NO_PROXY" >/seen'
      config.proxy.http = "http://u:p$w@127.0.0.1:3128"
      config.proxy.no_proxy = "localhost"
    RUBY
    vprov!("up")
    assert_equal "http://u:p$w@127.0.0.1:3128 localhost", inside("cat /seen")
    assert_equal "http://u:p$w@127.0.0.1:3128", inside("env -i sh -lc 'echo $http_proxy'")
    assert_includes inside("apt-config dump"), 'Acquire::http::Proxy "http://u:p$w@127.0.0.1:3128"'
  end
end
