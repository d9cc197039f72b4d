# A provisioner that sets the message of the day. It runs under Vagrant and under vprov alike.
module Motd
  class Config < Vagrant.plugin("2", :config)
    attr_accessor :text, :path

    def initialize
      super
      @text = @path = UNSET_VALUE
    end

    def finalize!
      @text = nil if @text == UNSET_VALUE
      @path = "/etc/motd" if @path == UNSET_VALUE
    end

    def validate(_machine)
      { "motd" => _detected_errors + (@text ? [] : ["text is required"]) }
    end
  end

  class Provisioner < Vagrant.plugin("2", :provisioner)
    def provision
      system = +""
      machine.communicate.execute("uname -s") { |stream, data| system << data if stream == :stdout }
      Tempfile.create("motd") do |file|
        file.write("#{config.text}, #{machine.name} on #{system}")
        file.close
        machine.communicate.upload(file.path, "/tmp/motd")
      end
      machine.communicate.sudo("install -m 644 /tmp/motd #{config.path.shellescape} && rm /tmp/motd")
      machine.ui.info("Wrote #{config.path}")
    end
  end

  class Plugin < Vagrant.plugin("2")
    name "motd"
    config(:motd, :provisioner) { Config }
    provisioner(:motd) { Provisioner }
  end
end
