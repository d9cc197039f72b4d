require "vagrant/provisioners/support/tool_provisioner"
require "vagrant/provisioners/salt"
require "vagrant/provisioners/salt/bootstrap"
require "vagrant/provisioners/salt/master_change"
require "vagrant/provisioners/salt/master_upkeep"
require "vagrant/provisioners/salt/report"

module Vagrant
  module Provisioners
    module Salt
      # Sets Salt up, and applies states. As in Vagrant, the guest's shell reads arguments and orchestrations.
      class Provisioner < ToolProvisioner
        include Bootstrap
        include MasterChange
        include MasterUpkeep

        # A minion misses what its master sends while it connects. `salt` waits 15 seconds for it each time.
        RETRIES = 2
        # With it, the bootstrap script writes the id.
        ID_OPTION = /(?:\A|\s)-i/
        STOP = "[ ! -d /run/systemd/system ] || systemctl stop 'salt-*'".freeze

        def provision
          hide_passwords(config.__data(root))
          refuse_secrets_in_image
          dropping_identity(generated_identity, first: STOP) { set_up_and_apply }
        end

        private

        # What the daemons make for themselves when they start.
        def generated_identity
          keys = Config::ROLES.flat_map { |role| %w[pem pub].map { |half| "#{pki_folder(role)}/#{role}.#{half}" } }
          [*keys, master_key, *("/etc/salt/minion_id" unless config.bootstrap_options.to_s.match?(ID_OPTION))]
        end

        def set_up_and_apply
          install = config.always_install || !installed?
          # The bootstrap script restarts the daemons if it installs or configures anything.
          prepare_master(restart: !install && config_files.empty?) if config.install_master
          with_master(installing: install) do |moved|
            bootstrap(install: install, reconfigure: moved && config.__master_option)
          end
          overstate if config.run_overstate && config.install_master
          highstate if config.run_highstate
          orchestrate if config.orchestrations && config.install_master
        end

        # Those of all the machine's steps.
        def salt_configs = entry && Config.of(entry)

        def salt(purpose, command, retries: 0)
          StateFolders.each_unread_data { |data| hide_passwords(data) }
          run_tool(purpose, command, show: config.verbose) do |all, out|
            next Report.failure(out, all) unless retries.positive? && out.match?(Report::NO_ANSWER)

            puts "Not every daemon has answered. Asking again"
            return salt(purpose, command, retries: retries - 1)
          end
        end

        def hints = Report::HINTS

        def sync_modules(program)
          salt("sync Salt's modules", "#{program} saltutil.sync_all", retries: RETRIES)
        end

        def overstate
          sync_modules("salt '*'")
          salt("run the overstate", "salt-run state.over")
        end

        def highstate
          program = config.__runs_from_master? ? "salt '*'" : "salt-call"
          puts "Applying the highstate"
          sync_modules(program) unless config.masterless
          command = "#{program} state.highstate \"$@\""
          unless config.pillar_data.empty?
            # The options go with the pillar, since Salt resets each that its standard input leaves out.
            pillar = quote("pillar=#{JSON.generate(plain(config.pillar_data))}")
            command = "printf '%s\\n' #{pillar} \"$@\" | #{command} --args-stdin"
          end
          salt("apply the highstate", "#{forget_file_lists}\n#{with_arguments(command, highstate_options)}")
        end

        # Shell code that runs `command` with the file's arguments as "$@". They may end with a redirection or
        # a pipe. A pipe would drop Salt's status, so that leaves by descriptor 3, and the output by 4.
        def with_arguments(command, arguments)
          <<~SH
            run_salt() { #{command} 3>&- 4>&- || { echo $? >&3; false; }; }
            { failure=$(exec 3>&1 >&4; run_salt #{arguments.join(" ")}
            ); } 4>&1
            exit "${failure:-$?}"
          SH
        end

        # Without a master, Salt keeps its own list of the states' files for 20 seconds.
        def forget_file_lists
          cache = config.__daemon_settings(:minion, root)&.[]("cachedir") || "/var/cache/salt/minion"
          "rm -f #{quote(cache)}/file_lists/roots/*.p"
        end

        def highstate_options
          level = Config::LOG_LEVELS.find { |known| known == config.log_level.to_s } || "debug"
          output = ["--log-level=#{level}", config.colorize ? "--force-color" : "--no-color"]
          return ["--verbose", *output, *config.salt_args] if config.__runs_from_master?

          local = config.masterless ? ["--local", *("--id #{quote(config.minion_id)}" if config.minion_id)] : []
          ["--retcode-passthrough", *local, *output, *config.salt_call_args]
        end

        def orchestrate
          sync_modules("salt '*'")
          config.orchestrations.each do |orchestration|
            # Its arguments may be secret.
            name = orchestration.to_s.split.first
            puts "Orchestrating #{name}"
            salt("orchestrate #{name}", with_arguments('salt-run -l info state.orchestrate "$@"', [orchestration]))
          end
        end
      end
    end
  end
end
