module Vprov
  # A Vagrantfile that runs `vagrant` would evaluate itself again, or change the plugins of the user's own
  # Vagrant. So its children find a stand-in first on their PATH, which answers harmless questions and notes
  # every other call for `review`.
  module NestedVagrant
    NAMES = %w[vagrant vprov].freeze
    FULL_PATH = %r{[^\s;&|'"()`=<>]*/(?:vagrant|vprov)(?=['"]?(?:\s+[a-z-]|\z))}
    STAND_IN = <<~'SHELL'.freeze
      #!/bin/sh
      here=${0%/*}
      case "$1 $2" in
        "plugin list") exec /bin/cat "$here/plugins" ;;
        "--version "* | "-v "* | "version "*) exec /bin/cat "$here/version" ;;
      esac
      printf '%s\n' "${0##*/} $*" >> "$here/calls"
      exit 1
    SHELL

    @refused = []

    class << self
      # Set while a trigger or a plugin runs. The file has been read by then, so both names lead to vprov.
      attr_accessor :program

      # The environment of a child.
      def guard(variables)
        path = variables["PATH"] || ENV.fetch("PATH", "/usr/local/bin:/usr/bin:/bin")
        return variables.merge("PATH" => "#{links}:#{path}") if program

        marks = { "PATH" => "#{folder}:#{path}", "VPROV_EVALUATING" => Console.project&.to_s }
        variables.merge(marks.compact)
      end

      # `command` with "/usr/bin/vagrant" shortened to "vagrant", for PATH to find.
      def by_name(command)
        return command unless NAMES.any? { |name| command.include?("/#{name}") }

        command.gsub(FULL_PATH) do |path|
          File.file?(path) && File.executable?(path) ? File.basename(path) : path
        end
      end

      def review
        return unless @folder && File.exist?(log = "#{@folder}/calls")

        calls = File.readlines(log, chomp: true)
        File.delete(log)
        calls.each do |call|
          call.split[1] == "plugin" && !@refused.include?(call) ? skip(call) : refuse(call)
        end
      end

      private

      def skip(call)
        @refused << call
        notice = "`#{call}` was not run, because vprov does not use Vagrant's plugins."
        $stderr.puts [Vprov.location, notice].compact.join(": ")
      end

      def refuse(call)
        raise Error.new("The Vagrantfile runs `#{call}`, which could start it over and over",
                        hint: "Remove this call. If it is there to install a plugin, vprov needs none: " \
                              "put the plugin's settings under `if Vagrant.has_plugin?(...)`.")
      end

      def folder
        @folder ||= Dir.mktmpdir("vprov").tap do |created|
          Native.remove_at_exit(created)
          [*NAMES, "calls", "plugins", "version"].each { |name| Native.remove_at_exit("#{created}/#{name}") }
          NAMES.each { |name| File.write("#{created}/#{name}", STAND_IN, perm: 0o700) }
          answers.each { |name, text| File.write("#{created}/#{name}", text) }
        end
      end

      def links
        @links ||= Dir.mktmpdir("vprov").tap do |created|
          Native.remove_at_exit(created)
          NAMES.map { |name| "#{created}/#{name}" }.each do |link|
            Native.remove_at_exit(link)
            File.symlink(program, link)
          end
        end
      end

      def answers
        return { plugins: "", version: "" } unless Object.const_defined?(:Vagrant)

        plugins = Vagrant.installed_plugins.map { |name, version| "#{name} (#{version}, global)\n" }
        { plugins: plugins.join, version: "Vagrant #{Vagrant::VERSION}\n" }
      end
    end
  end
end
