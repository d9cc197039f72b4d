# frozen_string_literal: true

require "digest"
require "openssl"
require "socket"

# A web server on loopback that keeps its requests, and can misbehave.
class FileServer
  Request = Struct.new(:path, :headers)
  # `cut_after` hangs up, and `stall_after` falls silent, once and after so many bytes of the body.
  Page = Struct.new(:body, :status, :headers, :cut_after, :stall_after, :ranges, keyword_init: true)

  attr_reader :requests, :certificate

  def initialize(tls: false)
    @pages = {}
    @requests = []
    @listener = TCPServer.new("127.0.0.1", 0)
    @base = "#{tls ? "https" : "http"}://127.0.0.1:#{@listener.addr[1]}"
    @listener = OpenSSL::SSL::SSLServer.new(@listener, self_signed_context) if tls
    @thread = Thread.new { loop { answer_next } }
  end

  def url(path = "") = @base + path

  # Returns the page's URL.
  def serve(path, body, etag: true, headers: {}, **options)
    headers = headers.merge("ETag" => %("#{Digest::MD5.hexdigest(body)}")) if etag
    @pages[path] = Page.new(body: body.b, status: 200, headers: headers, ranges: true, **options)
    url(path)
  end

  def redirect(path, target) = serve(path, "moved", status: 302, headers: { "Location" => target })

  # What each request for `path` said in the header `name`.
  def told(path, name) = requests.select { |request| request.path == path }.map { |request| request.headers[name] }

  def close
    @thread.kill.join
    @listener.close
  end

  private

  def answer_next
    socket = @listener.accept
    first, *fields = socket.gets("\r\n\r\n").to_s.split("\r\n")
    headers = fields.to_h { |field| field.split(": ", 2) }.transform_keys(&:downcase)
    requests << Request.new(first.to_s.split[1], headers)
    reply(socket, @pages[requests.last.path] || Page.new(body: "none", status: 404, headers: {}), headers["range"])
  rescue SystemCallError, OpenSSL::SSL::SSLError
    nil # The client may hang up whenever it likes.
  ensure
    socket&.close
  end

  def reply(socket, page, range)
    status, body, headers = page.status, page.body, page.headers.dup
    if range && page.ranges && status == 200
      from = range[/\d+/].to_i
      headers["Content-Range"] = "bytes #{from}-#{body.size - 1}/#{body.size}"
      status, body = from < body.size ? [206, body[from..]] : [416, ""]
    end
    fields = headers.merge("Content-Length" => body.size, "Connection" => "close").map { |pair| pair.join(": ") }
    stall, limit = page.stall_after, page.cut_after || page.stall_after || body.size
    page.cut_after = page.stall_after = nil
    socket.write("HTTP/1.1 #{status} -\r\n#{fields.join("\r\n")}\r\n\r\n", body[0, limit])
    socket.read if stall
  end

  def self_signed_context
    key = OpenSSL::PKey::EC.generate("prime256v1")
    @certificate = OpenSSL::X509::Certificate.new
    certificate.version = 2
    certificate.subject = certificate.issuer = OpenSSL::X509::Name.parse("/CN=test")
    certificate.public_key = key
    certificate.not_before = Time.now - 60
    certificate.not_after = Time.now + 3600
    certificate.add_extension(OpenSSL::X509::ExtensionFactory.new.create_extension("subjectAltName", "IP:127.0.0.1"))
    certificate.sign(key, "SHA256")
    OpenSSL::SSL::SSLContext.new.tap { |context| context.add_certificate(certificate, key) }
  end
end
