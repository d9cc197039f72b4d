# frozen_string_literal: true

require "socket"
require_relative "../support/docker_test"

class PortsTest < DockerTest
  def test_ports_listen_on_loopback_unless_the_file_says_otherwise
    write("index.html", "served")
    docker_vagrantfile(<<~RUBY, <<~NETWORKS)
      docker.cmd = %w[httpd -f -h /vagrant]
      docker.ports = ["8081:81"]
      docker.create_args = %w[-p 8082:82/udp]
    RUBY
      config.vm.network "forwarded_port", guest: 80, host: 8080
      config.vm.network "forwarded_port", guest: 83, host: 8083, host_ip: "0.0.0.0"
    NETWORKS
    vprov!("up")
    assert_equal ["80/tcp -> 127.0.0.1:8080", "81/tcp -> 127.0.0.1:8081", "82/udp -> 127.0.0.1:8082",
                  "83/tcp -> 0.0.0.0:8083"], published
    eventually("the page") { run_program("curl", "-s", "--noproxy", "*", "127.0.0.1:8080").out == "served" }
  end

  def test_a_port_in_use_is_named
    docker_vagrantfile("", 'config.vm.network "forwarded_port", guest: 80, host: 8080')
    TCPServer.open("127.0.0.1", 8080) { assert_refused vprov("up"), "Vagrantfile:6: host port 8080 is already in use" }
    assert_empty owned("container")

    vprov!("up")
    vprov!("halt")
    TCPServer.open("127.0.0.1", 8080) { assert_refused vprov("up"), "Vagrantfile:6: host port 8080 is already in use" }
  end

  def test_auto_correct_gives_each_machine_a_port_from_the_range
    docker_vagrantfile("", <<~RUBY)
      config.vm.usable_port_range = 9000..9002
      config.vm.network "forwarded_port", guest: 80, host: 8080, auto_correct: true
      %w[a b c].each { |name| config.vm.define name }
    RUBY
    TCPServer.open("127.0.0.1", 9000) { vprov!("up") }
    assert_equal %w[8080 9001 9002], %w[a b c].map { |name| published(name).first[/\d+$/] }.sort
  end

  def test_a_port_taken_during_a_halt_is_corrected_and_files_stay
    docker_vagrantfile("", 'config.vm.network "forwarded_port", guest: 80, host: 8080, auto_correct: true')
    vprov!("up")
    inside("echo work > /file")
    vprov!("halt")
    TCPServer.open("127.0.0.1", 8080) { vprov!("up") }
    assert_equal ["80/tcp -> 127.0.0.1:2200"], published
    assert_equal "work", inside("cat /file")
  end

  private

  def published(machine = "default") = docker("port", container(machine)).lines(chomp: true).sort
end
