# Runs in vprov's own interpreter: mrblib.cpp hands each input to one method of Checks.
%w[csv erb json uri yaml vprov/runtime].each { |name| require name }
%w[ansible/variables chef/provisioner salt/provisioner].each { |name| require "vagrant/provisioners/#{name}" }

# In place of a guest whose tool prints `said`, in pieces of `piece` bytes, and exits with 0.
module Replay
  Stopped = Class.new(StandardError)

  def fails_on?(said, piece = 1 << 20)
    @pieces = 0.step(said.bytesize, piece).map { |at| said.byteslice(at, piece) }
    is_a?(Vagrant::Provisioners::Salt::Provisioner) ? salt("apply", "") : run_chef("")
    false
  rescue Stopped
    true
  end

  def execute(*) = @pieces.each { |bytes| yield :stdout, bytes } && 0
  def stop(*) = raise(Stopped)
  def puts(*) = nil
  def print(*) = nil
end

module Checks
  include Vagrant::Provisioners

  SALT, CHEF = [Salt, Chef].map { |tool| tool::Provisioner.new(nil, Struct.new(:verbose).new).extend(Replay) }

  class << self
    def strings(text)
      [text, text.b, text * 40].each do |string|
        characters = string.chars
        half = characters.size / 2
        same string.size, characters.size
        same string.bytes, characters.flat_map(&:bytes)
        same characters.drop(half), string[half..].chars
        same string.valid_encoding?, string.scrub == string
      end
      valid = text.scrub
      same valid, valid.scan(/./m).join
      same valid, URI::DEFAULT_PARSER.unescape(ERB::Util.url_encode(valid))
      URI::DEFAULT_PARSER.unescape(valid)
    end

    def csv(text)
      rows = CSV.parse(text)
      written = rows.map { |row| "#{row.map { |field| field && "\"#{field.gsub('"', '""')}\"" }.join(",")}\n" }.join
      same rows, CSV.parse(written) unless written.match?(/\r|\0/)
      same rows.drop(1).size, CSV.parse(text, headers: true, header_converters: :symbol).map(&:to_h).size
    rescue CSV::MalformedCSVError
      nil
    end

    def yaml(text)
      same text.scrub, YAML.load(YAML.dump(text.scrub))
      begin
        YAML.load_stream(text)
      rescue YAML::Exception
        nil
      end
    end

    # Only text without tags is run.
    def erb(text)
      text = "text #{text.scrub.delete("\r")}"
      [nil, "-", "%<>"].each { |mode| ERB.new(text, trim_mode: mode).src }
      same text.delete("%"), ERB.new(text.delete("%")).result
    end

    def salt_output(text) = tool_output(SALT, text, "Failed:    1")
    def chef_output(text) = tool_output(CHEF, text, "Chef Infra Client failed. 0 resources updated")

    def salt_master(text)
      config = Salt::Config.new
      config.bootstrap_options = config.minion_json_config = text.scrub
      same false, SALT.__send__(:as_yaml, config.__master("/")).include?("\n")
    end

    # Whatever stands before it, a password on a line of its own is found.
    def salt_pillar(text)
      data = Salt::PillarFile.data_in("#{text.scrub}\ndb_password: 'the-last-one'\n")
      Passwords.places_in(data)
      same(true, Passwords.in(data).any? { |password, _| password == "the-last-one" })
    end

    # What printf's %b makes of the shell code must be the content.
    def guest_file(content)
      argument = SALT.__send__(:write, "path", content, mode: 0o600)[/printf %b '([^']*)' >path\)/, 1]
      bytes = argument.scan(/\\0([0-7]{3})|([^\\])/).map { |code, plain| code ? code.to_i(8) : plain.ord }
      same content.bytes, bytes
    end

    def ansible_value(text)
      text = text.scrub
      same false, Ansible::Variables.ini(text).match?(/[\0-\x1f]/)
      value = JSON.parse(Ansible::Variables.json([Referenced.new(text)])).first
      same text.match?(/\{[{%#]|\A#jinja2/) ? { "__ansible_unsafe" => text } : text, value
    end

    private

    def tool_output(tool, text, failure)
      same tool.fails_on?(text), tool.fails_on?(text, 3)
      same true, tool.fails_on?("#{text}\n\e[0;31m#{failure}\e[0m\r\n#{text}")
    end

    def same(wanted, found)
      raise "#{found.inspect} is not #{wanted.inspect}" unless wanted == found
    end
  end
end
