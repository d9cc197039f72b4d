require "vagrant/provisioners/support/base"
require "vagrant/provisioners/support/guest_files"
require "vagrant/provisioners/support/passwords"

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

      private

      # The machine as the Vagrantfile has it. A scratch machine has none.
      def entry = Vprov::Runtime.entries[machine.name.to_s]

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

      # A subclass's `hints` say what to do about a failure, by a pattern in what the tool has printed.
      def hint_for(printed) = hints.find { |sign, _| printed.match?(sign) }&.last

      # Machines that start from one cached image must not be one to the tool. So in a scratch machine, those
      # of `paths` that the block has made are removed, after the shell code `first`. They are overwritten too,
      # since a VM's image has the disk's free blocks.
      def dropping_identity(paths, first: nil)
        return yield unless machine.scratch?

        fresh = paths.reject { |path| answer_to("test -e #{quote(path)}", sudo: true) }
        yield
        in_guest("remove the scratch machine's identity", <<~SH)
          #{first}
          #{"find #{quote_all(fresh)} -type f -exec shred {} + 2>/dev/null" if fresh.any?}
          rm -rf #{quote_all(fresh)}
        SH
      end

      def read_file(name, path)
        File.binread(on_host(path))
      rescue SystemCallError
        stop("cannot read its #{name} #{on_host(path)}", "Create it, or correct the path.")
      end

      def read_secret(name, path) = read_file(name, path).tap { |bytes| Vprov::Native.hide_value(bytes) }

      def hide_passwords(value) = Passwords.in(value).each { |text, _| Vprov::Native.hide_value(text) }

      # `validate` cannot see into a reference's value, or a file that a step has yet to make.
      def refuse_secrets_in_image
        secret = machine.scratch? && config.__secrets(root).first or return

        stop("reads a secret, #{secret}, which would stay in the image",
             "Move the step to a later stage without cache:.")
      end

      def plain(value) = Vprov::Values.plain(value)
    end
  end
end
