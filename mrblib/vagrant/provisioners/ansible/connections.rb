module Vagrant
  module Provisioners
    module Ansible
      # How Ansible on the workstation reaches the running machines.
      class Connections
        include Quoting

        # Stands in for ssh(1), whose last argument is the command. -O asks for a shared connection, of which
        # there is none. With no Vagrantfile to be found, no task pays for reading it or fires its triggers.
        SSH = 'for word do [ "$word" != -O ] || exit 1; done; ' \
              'VAGRANT_CWD=$1 VAGRANT_VAGRANTFILE=.none exec "$0" ssh --no-tty -c "$word" "$2"'.freeze
        # Stands in for sudo(8) in an image that runs as root and lacks it.
        SUDO = 'if command -v sudo >/dev/null || [ "$(id -u)" != 0 ]; then exec sudo "$@"; fi; ' \
               'until [ "$1" = -u ]; do shift; done; user=$2; shift 2; [ "$user" != root ] || exec "$@"; ' \
               'exec su -s /bin/sh -c "exec \"\$0\" \"\$@\"" -- "$user" "$@"'.freeze
        SHARED_OPTIONS = %w[IdentitiesOnly PubkeyAcceptedKeyTypes HostKeyAlgorithms Compression ForwardAgent
                            ProxyCommand].freeze
        # A server hangs up after six keys.
        MOST_KEYS = 4

        # The user of each machine without sshd, asked once.
        def self.users = (@users ||= {})

        def initialize(config, environment, task)
          @config = config
          @task = task
          environment.running_machines.each { |machine| user(machine) }
          # Asked again, so that a slow run does not publish fewer machines than a quick one has.
          @machines = environment.running_machines.to_h { |machine| [machine.name.to_s, machine] }
          @targets = @machines.slice(*task.context.job_machines).values
        end

        def variables
          @machines.transform_values { |machine| machine.ssh_login ? over_ssh(machine) : over_exec(machine) }
        end

        # What an inventory of the user's cannot know about the machines that it names.
        def additions
          @machines.filter_map do |name, machine|
            next [name, over_exec(machine).except(word("host"))] unless machine.ssh_login

            known = over_ssh(machine).slice("ansible_ssh_private_key_file", "ansible_ssh_common_args")
            known.delete("ansible_ssh_private_key_file") unless @targets.size > 1 && @config.force_remote_user
            [name, known] unless known.empty?
          end.to_h
        end

        def user_arguments
          names = @targets.map { |machine| user(machine) }.uniq
          return [] unless names.size == 1 && names.first
          return ["--user=#{names.first}"] unless @config.force_remote_user

          @config.inventory_path ? ["--extra-vars=#{word("user")}=#{quote(names.first)}"] : []
        end

        # The first value that ssh gets for an option counts.
        def ssh_arguments
          options = @config.host_key_checking ? [] : ["UserKnownHostsFile=/dev/null"]
          options += shared_options + spare_keys.map { |key| %(IdentityFile="#{key.gsub("%", "%%")}") }
          options += %w[ControlMaster=auto ControlPersist=60s]
          [*@config.raw_ssh_args, *options.map { |option| "-o #{quote(option)}" }].join(" ")
        end

        private

        def word(name) = @config.compatibility_mode.to_s == "1.8" ? "ansible_ssh_#{name}" : "ansible_#{name}"

        def over_ssh(machine)
          info = machine.ssh_info
          { word("host") => info[:host], word("port") => info[:port],
            word("user") => (info[:username] if @config.force_remote_user),
            "ansible_ssh_private_key_file" => info[:private_key_path].last,
            "ansible_ssh_common_args" => (way_to(machine) if machine.ssh_login.proxy_command) }.compact
        end

        def way_to(machine) = "-o #{quote("ProxyCommand=#{machine.ssh_info[:proxy_command]}")}"

        def over_exec(machine)
          { word("host") => machine.address, word("user") => user(machine),
            "ansible_ssh_executable" => "/bin/sh", "ansible_ssh_args" => quote_all(ssh_stand_in(machine)),
            "ansible_ssh_transfer_method" => "piped", "ansible_ssh_pipelining" => true,
            "ansible_sudo_exe" => quote_all(["sh", "-c", SUDO, "sudo"]) }
            .reject { |_, value| value.to_s.empty? }
        end

        def ssh_stand_in(machine) = ["-c", SSH, @task.context.program, @task.context.root, machine.name.to_s]

        def user(machine)
          return machine.ssh_info[:username] if machine.ssh_login

          Connections.users[machine.name] ||= begin
            said = +""
            argv = ["/bin/sh", *ssh_stand_in(machine), "id -un"]
            @task.run_program(argv) { |stream, bytes| said << bytes if stream == :stdout }
            said.scrub[/^[\w.-]+(?=\n\z)/]
          end
        end

        def shared_options
          login = @targets.filter_map(&:ssh_login).first
          # The way to a remote engine's machine is its own.
          options = login&.options.to_a.reject { |keyword, _| keyword == "ProxyCommand" && login.proxy_command }
          options.filter_map { |keyword, value| "#{keyword}=#{value}" if SHARED_OPTIONS.include?(keyword) }
        end

        # The inventory holds one key for each machine.
        def spare_keys
          lists = @targets.filter_map(&:ssh_info).map { |info| info[:private_key_path] }
          lists.flat_map { |keys| @config.inventory_path ? keys : keys[0...-1] }.uniq.first(MOST_KEYS)
        end
      end
    end
  end
end
