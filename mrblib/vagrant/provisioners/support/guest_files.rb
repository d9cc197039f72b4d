module Vagrant
  module Provisioners
    # Puts files and folders where a tool expects them in the guest, and replaces only vprov's own.
    module GuestFiles
      # `claim PATH` clears the place, and marks it as vprov's. `release PATH...` removes what has the mark.
      # What vprov did not make may be the user's own, shared. 0.2.0 put its mark inside a folder.
      CLAIM = <<~'SH'.freeze
        claim() {
          mark=${1%/*}/.vprov-${1##*/}
          if grep -qF -e " $1 " -e " $1/" /proc/mounts ||
            { { [ -e "$1" ] || [ -L "$1" ]; } && [ ! -e "$mark" ] && [ ! -e "$1/.vprov-upload" ]; }; then
            echo "$1 is in the way: vprov has not made it. Move it, or choose another $setting." >&2
            exit 1
          fi
          (umask 022 && mkdir -p "${1%/*}/" && rm -rf "$1" "$mark" && set -C && : >"$mark") || exit
        }
        release() {
          for path; do
            mark=${path%/*}/.vprov-${path##*/}
            [ ! -e "$mark" ] || rm -rf "$path" "$mark"
          done
        }
      SH

      private

      # The start of a script that claims places. `setting` is what the user can move them with.
      def claiming(setting) = "setting=#{setting}\n#{CLAIM}"

      # Shell code that removes the claimed `paths` now, and again however the script ends.
      def temporary(paths)
        "tidy() { release #{quote_all(paths)}; }\ntidy; trap tidy EXIT; trap 'exit 1' HUP INT TERM\n"
      end

      # Shell code that claims and writes a file.
      def put(path, content, mode: 0o600) = "claim #{quote(path)}\n#{write(path, content, mode: mode)}"

      # Shell code that writes a new file. printf is built in, so the content is on no command line.
      def write(path, content, mode:)
        text = content.b.gsub(/[^\n -~]|[\\']/) { |byte| format("\\0%03o", byte.getbyte(0)) }
        "(umask 077 && set -C && printf %b '#{text}' >#{quote(path)}) && " \
          "chmod #{mode.to_s(8)} #{quote(path)} || exit\n"
      end

      # Replaces `target` with `members` of the folder `source`. An archive keeps links as they are, loops too.
      def upload_folder(source, target, setting:, members: ["."])
        archive = File.join(task.private_folder, "folder.tar")
        argv = ["tar", "-cf", archive, "--exclude=.git", "--exclude=.vagrant", "-C", on_host(source),
                *members.map { |name| File.join(".", name) }]
        status = task.run_program(argv) { |_, bytes| print bytes }
        stop("could not pack #{source}", "Check that you can read all of its files.") unless status.zero?
        File.chmod(0o600, archive)
        uploaded = "/tmp/vprov-#{SecureRandom.hex(8)}.tar"
        machine.communicate.upload(archive, uploaded)
        in_guest("upload #{source}", <<~SH)
          #{claiming(setting)}
          trap 'rm -f #{uploaded}' EXIT
          claim #{quote(target)}
          umask 022 && mkdir #{quote(target)} && tar -xof #{uploaded} -C #{quote(target)}
        SH
      end

      def on_host(path) = File.expand_path(path.to_s, root)
    end
  end
end
