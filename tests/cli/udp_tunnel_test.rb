# frozen_string_literal: true

require_relative "../support/project_test"

# vprov-udp-relay and vprov-udp-outlet, with a pipe in place of the login between them.
class UdpTunnelTest < ProjectTest
  LIB = File.expand_path("lib", File.dirname(VPROV))

  def bound = UDPSocket.new.tap { _1.bind("127.0.0.1", 0) }

  # Yields the port that leads to `server`.
  def with_relay(server, command)
    port = bound.then { |socket| socket.addr[1].tap { socket.close } }
    words = ["127.0.0.1", port, "127.0.0.1", server.addr[1]].map(&:to_s)
    relay = spawn("#{LIB}/vprov-udp-relay", "--tunnel", command, write("first", "hello\n"), *words,
                  chdir: dir, pgroup: true, err: "#{dir}/said")
    yield port, Process.wait2(relay).last
  ensure
    run_program("kill", "-KILL", "--", "-#{relay}")
  end

  def receive(socket) = (socket.recvfrom(65_536) if socket.wait_readable(10)) || flunk("no datagram")

  def test_each_client_gets_its_own_answers_also_after_the_tunnel_has_ended
    server = bound
    command = "read -r word; echo \"$word\"; echo $$ >>pids; exec #{LIB.shellescape}/vprov-udp-outlet 127.0.0.1 #{server.addr[1]}"
    with_relay(server, command) do |port, status|
      assert_predicate status, :success?
      2.times do |round|
        eventually("the tunnel") { File.readlines("#{dir}/pids").size > round }
        clients = ["", "ping", Random.new(1).bytes(65_507)].to_h { [_1, bound] }
        clients.each { |datagram, client| client.send(datagram, 0, "127.0.0.1", port) }
        Array.new(3) { receive(server) }.reverse_each { |datagram, from| server.send(datagram.reverse, 0, from[3], from[1]) }
        clients.each { |datagram, client| assert_equal datagram.reverse, receive(client).first }
        Process.kill("KILL", File.readlines("#{dir}/pids").last.to_i)
      end
    end
  end

  def test_a_tunnel_that_does_not_start_is_reported
    with_relay(bound, "echo no way >&2") do |_, status|
      assert_equal [1, "no way\nthe tunnel for UDP has not started\n"], [status.exitstatus, File.read("#{dir}/said")]
    end
  end
end
