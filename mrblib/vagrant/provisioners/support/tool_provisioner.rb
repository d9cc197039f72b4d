require "vagrant/provisioners/support/base"
require "vagrant/provisioners/support/guest_files"

module Vagrant
  module Provisioners
    # What Salt and Chef share: they take keys and passwords, and may exit with 0 after a failure.
    class ToolProvisioner < Base
      include GuestFiles

      # `download URL` prints what is there.
      DOWNLOAD = (PACKAGES + <<~'SH').freeze
        download() {
          has curl || install_packages curl ca-certificates >&2
          curl -fsSL --connect-timeout 20 "$1"
        }
      SH
      DECORATION = /\e\[[\d;]*m|\r/
      LAST_LINES = 20
      # A shorter number is more likely a count or a port than a secret.
      SHORTEST_SECRET_NUMBER = 6

      private

      # Runs shell code as root. The block gets all that it has printed, and its standard output alone. It
      # returns the line that reports a failure, if any. Without `show`, only a failure is printed.
      def run_tool(purpose, script, show: true, hint: nil)
        said = { stdout: +"", stderr: +"" }
        status = execute(script, true) do |stream, bytes|
          said[stream] << bytes
          print bytes if show
        end
        out, err = said.values.map { |text| text.scrub.gsub(DECORATION, "") }
        all = "#{out}\n#{err}"
        report = (yield(all, out) if block_given?)
        return if status.zero? && !report

        # The log on standard error is long, and says no more than a report.
        puts((report && out.include?(report) ? [] : err.lines.last(LAST_LINES)), out) unless show
        detail = status.zero? ? "it exited with 0, but said: #{report.split.join(" ")}" : "status #{status}"
        stop("could not #{purpose} (#{detail})", hint || hint_for(all))
      end

      # What to do about a failure, judging by what the tool has printed.
      def hint_for(_printed) = nil

      # Machines that start from one cached image must not be one to the tool. So in a scratch machine, those
      # of `paths` that the block has made are removed, after the shell code `first`.
      def dropping_identity(paths, first: nil)
        return yield unless machine.scratch?

        fresh = paths.reject { |path| answer_to("test -e #{quote(path)}", sudo: true) }
        yield
        in_guest("remove the scratch machine's identity", "#{first}\nrm -rf #{quote_all(fresh)}")
      end

      def read_file(name, path)
        File.binread(on_host(path))
      rescue SystemCallError
        stop("cannot read its #{name} #{on_host(path)}", "Create it, or correct the path.")
      end

      def read_secret(name, path) = read_file(name, path).tap { |bytes| Vprov::Native.hide_value(bytes) }

      # Masks what stands under a name such as `password`, however deep.
      def hide_passwords(value, secret: false)
        case value
        when Hash
          value.each do |name, item|
            hide_passwords(item, secret: secret || Vprov::Host.secret_name?(name.to_s))
          end
        when Array then value.each { |item| hide_passwords(item, secret: secret) }
        when String, Symbol, Integer then Vprov::Native.hide_value(value.to_s) if secret && telling?(value)
        end
      end

      # The password of every public box is part of many paths.
      def telling?(value)
        value.is_a?(Integer) ? value.to_s.size >= SHORTEST_SECRET_NUMBER : value.to_s != "vagrant"
      end

      def plain(value) = Vprov::Values.plain(value)
    end
  end
end
