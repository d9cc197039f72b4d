# frozen_string_literal: true

require "openssl"
require_relative "../support/docker_test"

class EngineTest < DockerTest
  SOCKET = "/run/docker.sock"

  def setup
    super
    docker_vagrantfile("", 'config.vm.provision "shell", inline: "echo step ran"')
  end

  def test_a_stopped_engine_is_named
    assert_refused vprov("up", env: { "DOCKER_HOST" => "unix://#{dir}/none" }),
                   "the Docker engine is not running at unix://#{dir}/none"
  end

  def test_a_socket_without_permission_is_named
    UNIXServer.open("#{dir}/socket") do |server|
      File.chmod(0, server.path)
      result = vprov("up", env: { "DOCKER_HOST" => "unix://#{server.path}" })
      assert_refused result, "permission denied on the Docker socket", "usermod"
    end
  end

  def test_an_unknown_kind_of_endpoint_is_refused_by_name
    assert_refused vprov("up", env: { "DOCKER_HOST" => "npipe://engine" }), "npipe://engine", "unix://, ssh:// and tcp://"
  end

  def test_the_current_context_is_used
    env["DOCKER_CONFIG"] = "#{dir}/client"
    docker("context", "create", "gone", "--docker", "host=unix://#{dir}/none")
    docker("context", "use", "gone")
    assert_refused vprov("up"), "not running at unix://#{dir}/none"
    assert_refused vprov("up", env: { "DOCKER_CONTEXT" => "typo" }), "context 'typo' does not exist"
    assert_match "step ran", vprov!("up", env: { "DOCKER_CONTEXT" => "default" }).text
  ensure
    env.delete("DOCKER_CONFIG")
  end

  def test_a_newer_engine_is_asked_in_a_version_that_both_know
    fake_engine("1.99") do |remote, requests|
      vprov("up", env: remote)
      assert_match %r{\AGET /v1\.44/}, requests[1]
    end
  end

  def test_an_old_engine_is_named
    fake_engine("1.24") { |remote| assert_refused vprov("up", env: remote), "too old" }
  end

  def test_a_machine_on_another_engine_is_not_taken_for_gone
    vprov!("up")
    fake_engine("1.41") { |remote| assert_refused vprov("up", env: remote), "DOCKER_HOST=unix://#{SOCKET}" }
    refute_match "step ran", vprov!("up").text
  end

  def test_tcp_with_tls
    listen(tls_server, method(:relay)) do
      remote = { "DOCKER_HOST" => "tcp://localhost:2376", "DOCKER_TLS_VERIFY" => "1", "DOCKER_CERT_PATH" => dir }
      assert_refused vprov("up", env: remote.merge("DOCKER_CERT_PATH" => "#{dir}/none")), "certificate"
      assert_match "step ran", vprov!("up", env: remote).text
      text = "line\n" * 200_000
      assert text == vprov!("ssh", "--no-tty", "-c", "cat", input: text, env: remote).out, "the text changed"
      vprov!("destroy", "-f", env: remote)
    end
  end

  private

  def listen(server, handler)
    accepting = Thread.new do
      loop do
        Thread.new(server.accept, &handler)
      rescue OpenSSL::SSL::SSLError, SystemCallError
        next
      end
    end
    yield
  ensure
    accepting.kill.join
    server.close
  end

  # An engine of the given version that has nothing. Yields the variables that select it, and its requests.
  def fake_engine(version)
    requests = []
    answer = lambda do |client|
      requests << client.gets("\r\n\r\n")
      client.write "HTTP/1.1 200 OK\r\nApi-Version: #{version}\r\nConnection: close\r\nContent-Length: 2\r\n\r\n[]"
      client.close
    end
    listen(UNIXServer.new("#{dir}/fake"), answer) { yield({ "DOCKER_HOST" => "unix://#{dir}/fake" }, requests) }
  end

  # One self-signed certificate serves as the authority's, the server's and the client's.
  def tls_server
    run_program(*%w[openssl req -x509 -newkey ed25519 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem])
    FileUtils.cp("#{dir}/cert.pem", "#{dir}/ca.pem")
    context = OpenSSL::SSL::SSLContext.new
    context.add_certificate(OpenSSL::X509::Certificate.new(File.read("#{dir}/cert.pem")),
                            OpenSSL::PKey.read(File.read("#{dir}/key.pem")))
    context.ca_file = "#{dir}/ca.pem"
    context.verify_mode = OpenSSL::SSL::VERIFY_PEER | OpenSSL::SSL::VERIFY_FAIL_IF_NO_PEER_CERT
    context.options |= OpenSSL::SSL::OP_IGNORE_UNEXPECTED_EOF
    OpenSSL::SSL::SSLServer.new(TCPServer.new("127.0.0.1", 2376), context)
  end

  def relay(client)
    UNIXSocket.open(SOCKET) do |engine|
      Thread.new { pass_on(client, engine) && engine.close_write }
      pass_on(engine, client)
    end
    client.close
  end

  # True if `from` came to its end in good order.
  def pass_on(from, to)
    IO.copy_stream(from, to)
  rescue IOError, SystemCallError, OpenSSL::SSL::SSLError
    false
  end
end
