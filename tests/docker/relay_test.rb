# frozen_string_literal: true

require_relative "../support/docker_test"

# Root's steps share one exec, and must not be able to tell.
class RelayTest < DockerTest
  def steps(*scripts, settings: "", image: "lab/busybox")
    docker_vagrantfile(settings, scripts.map { "config.vm.provision 'shell', inline: #{_1.inspect}" }.join("\n"),
                       image: image)
  end

  def execs(result) = result.err.scan(%r{docker: POST \S+/exec: }).size

  def test_steps_that_leave_nothing_share_an_exec_that_ends_with_vprov
    %w[lab/busybox lab/debian].each do |image|
      steps("export LEFT=over; cd /etc; umask 077", 'echo "found [$LEFT] $PWD $(umask)"', "printf 'no newline'; exit 3",
            image: image)
      result = vprov("up", "--debug")
      assert_refused result, "found [] / 0022", "no newline", "exited with status 3"
      assert_equal 1, execs(result)
      eventually("the shell to end") { docker("top", container).lines.grep(/ sh$/).empty? }
      vprov!("destroy", "-f")
    end
  end

  def test_a_daemon_neither_speaks_in_a_later_step_nor_ends_with_it
    docker_vagrantfile("", <<~RUBY)
      config.vm.provision "shell", inline: "(until [ -e /go ]; do sleep 0.1; done; (echo daemon speaks); sleep 999) &"
      config.vm.provision "shell", inline: "touch /go; sleep 99", timeout: 1
    RUBY
    result = vprov("up")
    assert_refused result, "timed out"
    refute_match(/\| daemon speaks/, result.text)
    assert_equal ["sleep 999"], docker("top", container).scan(/sleep 99+$/)
  end

  def test_a_working_folder_that_was_replaced_is_found_again
    steps("rmdir /app; mkdir /app; touch /app/new", "echo found *", settings: 'docker.create_args = %w[--workdir /app]')
    assert_includes vprov!("up").text, "found new"
  end

  def test_roots_new_groups_and_home_reach_the_next_step
    steps("echo extra:x:4321:root >>/etc/group; echo root:x:0:0::/tmp:/bin/sh >/etc/passwd", 'echo "$(id -G) $HOME"')
    assert_includes vprov!("up").text, "| 0 4321 /tmp"
  end

  def test_a_container_that_restarts_between_steps_is_reached_again
    docker_vagrantfile('docker.name = "restarting"', <<~RUBY)
      config.vm.provision "host", inline: "docker restart --time 0 restarting"
      config.vm.provision "shell", inline: "echo $((6 * 7))"
    RUBY
    assert_includes vprov!("up").text, "| 42"
  end

  def test_inputs_of_any_size_arrive_whole
    [1, 8_000, 32_000, 200_000].each do |size|
      write("value", Random.new(size).bytes(size).unpack1("H*")[0, size].tr("0-3", "'\\\\%\n"))
      docker_vagrantfile("", <<~RUBY)
        config.vm.provision "shell", inline: 'cmp "$VPROV_IN/value" /vagrant/value && echo same $((6 * 7))',
                                     inputs: { "value" => File.read("value") }
      RUBY
      assert_includes vprov!("up", "--provision").text, "same 42"
    end
  end
end
