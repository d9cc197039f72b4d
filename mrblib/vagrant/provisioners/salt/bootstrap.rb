module Vagrant
  module Provisioners
    module Salt
      # Installs and configures Salt through its bootstrap script, with the paths and options that Vagrant uses.
      module Bootstrap
        URL = "https://github.com/saltstack/salt-bootstrap/releases/latest/download/bootstrap-salt.sh".freeze
        SCRIPT = "bootstrap_salt.sh".freeze
        # What the script looks for in its -c folder.
        CONFIG_FILES = %w[minion master grains minion.pem minion.pub master.pem master.pub].freeze
        SEEDS = "/tmp/minion-seed-keys".freeze
        ACCEPTED_KEYS = "/etc/salt/pki/master/minions".freeze

        private

        def installed?
          programs = [(%w[salt-minion salt-call] unless config.no_minion),
                      ("salt-master" if config.install_master), ("salt-syndic" if config.install_syndic)]
          tests = programs.flatten.compact.map { |name| "command -v #{name}" }
          answer_to([*tests, ":"].join(" && "), sudo: true)
        end

        def bootstrap(install:, reconfigure:)
          files = config_files
          configure = reconfigure || files.any? || config.version
          # With no file to configure, the script stops before it gets to the keys.
          accept_keys unless install || files.any?
          return unless install || configure

          puts install ? "Installing Salt" : "Configuring Salt"
          script = in_temp(SCRIPT)
          run_tool(install ? "install Salt" : "configure Salt", <<~SH, show: config.verbose)
            #{claiming("temp_config_dir")}
            #{temporary([script, SEEDS, *CONFIG_FILES.map { |name| in_temp(name) }])}
            #{files.map { |name, text| put(in_temp(name), text, mode: mode_of(name)) }.join}
            #{"claim #{SEEDS}\n#{write_seeds(SEEDS)}" if config.__seeds.any?}
            #{put_script(script)}
            #{quote(script)} #{bootstrap_options(install, configure).join(" ")}
          SH
        end

        def temp_folder = (config.temp_config_dir || "/tmp").to_s
        def in_temp(name) = File.join(temp_folder, name)
        def mode_of(name) = name.end_with?(".pem") ? 0o600 : 0o644

        def config_files
          paths = config.__files(root)
          files = { "grains" => paths[:grains_config]&.then { |path| read_file(:grains_config, path) } }
          Config::ROLES.each do |role|
            files[role.to_s] = daemon_config(role, paths[:"#{role}_config"])
            key, pub = paths.values_at(:"#{role}_key", :"#{role}_pub")
            next unless key && pub

            files["#{role}.pem"] = read_secret("#{role}_key", key)
            files["#{role}.pub"] = read_file("#{role}_pub", pub)
          end
          files.compact
        end

        # JSON is YAML too. As a file it stays off the command line, where the script's -j and -J would put it.
        def daemon_config(role, path)
          settings = config.__daemon_settings(role, root)
          return path && read_file("#{role}_config", path) unless config.public_send("#{role}_json_config")

          unless settings
            stop("got a #{role}_json_config that is not a JSON object", "Correct the reference that gives it.")
          end
          "#{JSON.pretty_generate(plain(settings))}\n"
        end

        def accept_keys
          in_guest("accept the minions' keys", write_seeds(ACCEPTED_KEYS)) if config.__seeds.any?
        end

        def write_seeds(folder)
          files = config.__seeds.map do |minion, path|
            target = File.join(folder, minion.to_s)
            "rm -f #{quote(target)}\n#{write(target, read_file(:seed_master, path), mode: 0o644)}"
          end
          "mkdir -p #{folder} || exit\n#{files.join}"
        end

        def put_script(script)
          own = config.__files(root)[:bootstrap_script]
          return put(script, task.read_script(own), mode: 0o700) if own

          <<~SH
            #{ToolProvisioner::DOWNLOAD}
            claim #{quote(script)}
            (set -C && download #{URL} >#{quote(script)}) && chmod 700 #{quote(script)} || {
              echo "Cannot download Salt's bootstrap script. Name a copy of it in bootstrap_script." >&2
              exit 1
            }
          SH
        end

        # As in Vagrant, the guest's shell reads what the file gives.
        def bootstrap_options(install, configure)
          [config.bootstrap_options, ("-F -c #{quote(temp_folder)}" if configure),
           ("-k #{SEEDS}" if config.__seeds.any?), ("-C" unless install), ("-M" if config.install_master),
           ("-S" if config.install_syndic), ("-N" if config.no_minion),
           ("-x python#{config.python_version}" if config.python_version),
           config.install_type, config.install_args, config.version]
            .flatten.compact.map { |part| part.to_s.strip }
        end
      end
    end
  end
end
