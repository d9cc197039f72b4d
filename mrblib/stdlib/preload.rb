# Runs at start-up. Everything else in this folder is loaded on first use.

# mruby's own versions of these are partial, and differ from release to release.
%i[Addrinfo BasicSocket Dir Errno File FileTest IO IPSocket STDERR STDIN STDOUT Set Socket SocketError
   SystemCallError TCPServer TCPSocket Time UDPSocket UNIXServer UNIXSocket].each do |name|
  Object.send(:remove_const, name) if Object.const_defined?(name)
end

# Vagrant loads most of these before it reads a Vagrantfile, which may therefore use them without `require`.
{
  "base64" => %i[Base64], "cgi" => %i[CGI], "date" => %i[Date DateTime], "delegate" => %i[SimpleDelegator],
  "digest" => %i[Digest], "dir" => %i[Dir], "env" => %i[ENV], "erb" => %i[ERB],
  "errno" => %i[Errno SystemCallError], "etc" => %i[Etc], "file" => %i[File FileTest],
  "fileutils" => %i[FileUtils], "find" => %i[Find], "forwardable" => %i[Forwardable], "ipaddr" => %i[IPAddr],
  "json" => %i[JSON], "log4r" => %i[Log4r], "logger" => %i[Logger], "open3" => %i[Open3],
  "openssl" => %i[OpenSSL], "optparse" => %i[OptionParser], "ostruct" => %i[OpenStruct],
  "pathname" => %i[Pathname], "pp" => %i[PP], "process" => %i[Process Signal], "rbconfig" => %i[RbConfig],
  "resolv" => %i[Resolv], "rubygems" => %i[Gem], "securerandom" => %i[SecureRandom], "set" => %i[Set],
  "shellwords" => %i[Shellwords], "singleton" => %i[Singleton],
  "socket" => %i[Addrinfo BasicSocket IPSocket Socket SocketError TCPServer TCPSocket UDPSocket],
  "stringio" => %i[StringIO], "tempfile" => %i[Tempfile], "time" => %i[Time], "timeout" => %i[Timeout],
  "uri" => %i[URI], "yaml" => %i[Psych YAML]
}.each { |feature, names| names.each { |name| Object.autoload(name, feature) } }

# Other names that `require` takes for a library.
{
  "cgi" => %w[cgi/*], "digest" => %w[digest/*], "dir" => %w[tmpdir],
  "io" => %w[io/console io/console/size io/nonblock io/wait], "json" => %w[json/ext json/pure json/add/*],
  "log4r" => %w[log4r/* log4r/outputter/*], "optparse" => %w[optparse/*], "process" => %w[English],
  "resolv" => %w[resolv-replace], "rubygems" => %w[rubygems/*], "uri" => %w[uri/*],
  "yaml" => %w[psych yaml/store],
  "unavailable" => %w[benchmark expect fcntl i18n net/ftp net/http net/https net/scp net/sftp net/ssh open-uri
                      pstore pty readline rexml/* strscan syslog tsort zlib]
}.each { |feature, names| names.each { |name| Vprov::Features::ALIASES[name] = feature } }

{ Command: "command", Deadline: "deadline", Glob: "glob", Missing: "missing",
  NestedVagrant: "nested_vagrant", Pipe: "pipe", Relay: "relay", Text: "text" }
  .each { |name, feature| Vprov.autoload(name, "support/#{feature}") }

require "support/console"
require "support/stream"
require "io"
require "support/kernel"
