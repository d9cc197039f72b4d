# frozen_string_literal: true

require "digest"
require "io/wait"
require "json"
require "socket"
require "uri"

# An awkward API server on loopback, which runs nothing. It gives one item a page, is busy at the first creation of
# a Service, and lets the first watch of pods expire just when their status is known. With `plain`
# it does none of that, and has an exec in which every command succeeds.
class KubernetesMock
  attr_reader :objects, :log
  attr_accessor :token, :pod_status, :plain, :full

  def initialize
    @server = TCPServer.new("127.0.0.1", 0)
    @objects = Hash.new { |all, kind| all[kind] = {} }
    @log = []
    @events = []
    @token = "right-token"
    @threads = [Thread.new { loop { @threads << Thread.new(@server.accept) { serve(_1) } } }]
  end

  def url = "http://127.0.0.1:#{@server.addr[1]}"

  def stop
    @threads.each(&:kill)
    @server.close
  end

  private

  def serve(client)
    method, target = client.gets.split
    headers = client.gets("\r\n\r\n").scan(/^(.+?): (.*)\r/).to_h
    body = client.read(headers["Content-Length"].to_i)
    uri = URI(target)
    query = URI.decode_www_form(uri.query.to_s).to_h
    kind, name, part = uri.path.sub(%r{\A/api/v1/(namespaces/[^/]+/)?}, "").split("/")
    return reply(client, 401, message: "Unauthorized") unless headers["Authorization"] == "Bearer #{token}"

    log << "#{query['watch'] ? 'WATCH' : method} #{kind}#{'/NAME' if name}"
    return watch(client, kind, query["resourceVersion"].to_i) if query["watch"]
    return play_agent(client, headers["Sec-WebSocket-Key"]) if part == "exec" && plain

    reply(client, *answer(method, kind, name, query, body))
  rescue Errno::EPIPE, Errno::ECONNRESET
    nil
  ensure
    client.close
  end

  def answer(method, kind, name, query, body)
    return create(kind, JSON.parse(body)) if method == "POST"
    return page(kind, query["continue"].to_s.delete_prefix("a+b/").to_i) unless name
    return [404, { message: "not found" }] unless objects[kind].key?(name)

    [200, method == "DELETE" ? publish(kind, "DELETED", objects[kind].delete(name)) : objects[kind][name]]
  end

  def create(kind, object)
    return [429, { message: "busy" }] if kind == "services" && log.count("POST services") == 1 && !plain
    return [403, { message: "exceeded quota" }] if full&.delete(kind)

    object["status"] = pod_status if kind == "pods" && plain
    object["metadata"]["uid"] = "uid-#{object.object_id}"
    object["spec"]["storageClassName"] ||= "standard" if kind == "persistentvolumeclaims"
    object["spec"]["clusterIP"] = "10.96.0.#{objects[kind].size + 2}" if kind == "services"
    [201, publish(kind, "ADDED", objects[kind][object["metadata"]["name"]] = object)]
  end

  def publish(kind, type, object)
    @events << [kind, { type: type, object: object }]
    object["metadata"]["resourceVersion"] = @events.size.to_s
    object
  end

  def page(kind, index)
    all = objects[kind].values
    return [200, { items: all, metadata: { resourceVersion: @events.size.to_s } }] if plain

    [200, { items: all[index, 1], metadata: { resourceVersion: @events.size.to_s, continue: all[index + 1] && "a+b/#{index + 1}" } }]
  end

  def watch(client, kind, seen)
    client.write("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n")
    until client.wait_readable(0.01)
      news = @events.drop(seen)
      seen += news.size
      news.each { |about, event| client.puts(JSON.generate(event)) if about == kind }
      pending = kind == "pods" ? objects[kind].values.reject { _1["status"] } : []
      next if pending.empty?

      pending.each { _1["status"] = pod_status }
      return client.puts(JSON.generate(type: "ERROR", object: { code: 410, reason: "Expired" }))
    end
  end

  def play_agent(client, key)
    proof = Digest::SHA1.base64digest("#{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11")
    client.write("HTTP/1.1 101 -\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: #{proof}\r\n\r\n")
    while (head = client.read(2))
      size = head.getbyte(1) & 127
      size = client.read(2).unpack1("n") if size == 126
      mask = client.read(4).bytes
      kind = (client.read(size).getbyte(1) ^ mask[1]).chr
      client.write([0x82, 7, 1, "x", 1, "0"].pack("CCCaNa")) if kind == "r"
    end
  end

  def reply(client, status, body)
    text = JSON.generate(body)
    client.write("HTTP/1.1 #{status} -\r\nRetry-After: 1\r\nContent-Length: #{text.bytesize}\r\nConnection: close\r\n\r\n#{text}")
  end
end
