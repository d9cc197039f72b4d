require "vagrant/provisioners/support/checked_config"
require "vagrant/provisioners/salt/state_folders"

module Vagrant
  module Provisioners
    module Salt
      class Config < CheckedConfig
        # Taken if they exist, and the setting is left out.
        USUAL_FILES = {
          minion_config: %w[salt/minion], minion_key: %w[salt/key/minion.key],
          minion_pub: %w[salt/key/minion.pub], master_config: %w[salt/master],
          master_key: %w[salt/key/master.key salt/key/master.pem], master_pub: %w[salt/key/master.pub],
          grains_config: [], bootstrap_script: []
        }.freeze
        LOG_LEVELS = %w[all garbage trace debug info warning error quiet].freeze
        ROLES = %i[minion master].freeze
        # The bootstrap script's own option for it.
        MASTER_OPTION = /(?:\A|\s)-A\s*["']?([\w.:-]+)/

        settings USUAL_FILES.keys +
                 %i[always_install bootstrap_options colorize install_args install_master install_syndic
                    install_type log_level master_id master_json_config minion_id minion_json_config
                    no_minion orchestrations python_version run_highstate run_overstate run_service
                    salt_args salt_call_args seed_master temp_config_dir verbose version],
                 masterless: false
        collections pillar_data: {}

        # The settings of each Salt step of a machine.
        def self.of(entry) = entry.steps.select { |step| step.type == :salt }.map(&:config)

        def pillar(data)
          unless data.is_a?(Hash)
            raise Vprov::Error.new("pillar takes a Hash, not #{Vprov::Findings.quote(data)}",
                                   hint: 'For example: salt.pillar("db" => { "port" => 5432 })')
          end

          self.pillar_data = Util::DeepMerge.deep_merge(pillar_data, data)
        end

        def __known_names = super + [:pillar]

        # The path of each file that a setting names, or that lies in its usual place.
        def __files(root)
          USUAL_FILES.to_h do |name, usual|
            path = __record.values.fetch(name) { usual.find { |file| File.file?(File.join(root, file)) } }
            [name, (File.expand_path(Vprov::Values.plain(path).to_s, root) if path)]
          end.compact
        end

        # Each minion's name, with the path of its public key.
        def __seeds
          seeds = __record[:seed_master]
          __record[:install_master] && seeds.is_a?(Hash) ? Vprov::Values.plain(seeds) : {}
        end

        # What the :minion or the :master is configured with, if that is given and can be read here.
        # The same goes for the :grains.
        def __daemon_settings(role, root)
          json = __record[:"#{role}_json_config"]
          found = json.is_a?(String) ? JSON.parse(json) : json
          found ||= __files(root)[:"#{role}_config"]&.then { |path| YAML.unsafe_load_file(path) }
          found.transform_keys(&:to_s) if found.is_a?(Hash)
        rescue StandardError
          nil # Salt's own message will say more.
        end

        def __master_option
          __record[:bootstrap_options].then { |text| text[MASTER_OPTION, 1] if text.is_a?(String) }
        end

        # A master that is named apart from the minion's configuration, and wins over it.
        def __master_address = __record[:master_id] || __master_option
        def __master(root) = __master_address || __daemon_settings(:minion, root)&.[]("master")

        # A master reaches every minion, itself included.
        def __runs_from_master? = __record[:install_master] && !__record[:masterless]

        def __watched_paths(root) = __escaped(__files(root).values + __seeds.values, root)

        def __secrets_on(entry, context)
          __applies_states? ? StateFolders.for(context).pillars_with_passwords(self, entry) : []
        end

        def __applies_states?
          __record[:run_highstate] ||
            (__record[:install_master] && (__record[:orchestrations] || __record[:run_overstate]))
        end

        # All that the step gives Salt in which a password may stand.
        def __data(root)
          files = [*ROLES, :grains].to_h { |role| ["#{role}_config", __daemon_settings(role, root)] }
          files.merge("pillar" => __record[:pillar_data])
        end

        def __secrets(root) = (__files(root).keys & %i[minion_key master_key]) + Passwords.places_in(__data(root))

        def __watched_on(entry, context)
          return [] unless __applies_states?

          __patterns(StateFolders.for(context).read_by(self, entry), context.root)
        end

        def __servers(entry, context)
          StateFolders.for(context).masters_for(self, entry).map { |master| master.machine.name.to_s }.uniq
        end

        private

        def __title = "salt"
        def __manual = "salt"
        def __open_to_references = %i[pillar_data minion_json_config master_json_config master_id]
        def __open_to_addresses = %i[bootstrap_options salt_args salt_call_args]

        def __check(root)
          %i[orchestrations salt_args salt_call_args].each { |name| __expect(name, Array) }
          %i[pillar_data seed_master].each { |name| __expect(name, Hash) }
          files = __files(root)
          files.each { |name, path| __check_file(name, path) }
          ROLES.each { |role| __check_role(role, files) }
          __check_seeds(root)
          __check_installation
          __report_ignored
        end

        def __check_role(role, files)
          json = :"#{role}_json_config"
          __check_json(json) if __expect(json, String, Hash)
          if __record[json] && __record[:"#{role}_config"]
            __notice(:"#{role}_config", "#{role}_config has no effect beside #{json}", "Remove one of them.")
          end
          [%i[key pub], %i[pub key]].each do |pair|
            given, other = pair.map { |half| :"#{role}_#{half}" }
            next if !__record[given] || files[other]

            __notice(given, "#{given} has no effect without #{other}", "Set both.")
          end
        end

        # The parser's message would quote the text, which may hold a secret.
        def __check_json(name)
          return if !__record[name].is_a?(String) || JSON.parse(__record[name]).is_a?(Hash)

          raise JSON::ParserError
        rescue JSON::ParserError
          __fault(name, "#{name} is not a JSON object", "Correct it, or give a Hash.")
        end

        def __check_seeds(root)
          __seeds.each do |minion, path|
            __check_file(:seed_master, File.expand_path(path.to_s, root))
            next unless minion.to_s.match?(%r{[/\0]|\A\.{0,2}\z})

            __fault(:seed_master, "#{minion.to_s.inspect} cannot name a minion", "Use the minion's id.")
          end
          return unless __runs_from_master? && run_highstate && !no_minion && !seed_master

          __fault(:run_highstate, "the master has accepted no minion to run the highstate on",
                  "List the minions' public keys in seed_master.")
        end

        def __check_installation
          if version && !install_type
            __fault(:version, "version needs an install_type", 'Add install_type = "stable".')
          end
          return if !python_version || python_version.to_s.match?(/\A\d+\z/)

          __fault(:python_version, "python_version must be a whole number", "For example: python_version = 3")
        end

        def __report_ignored
          __needs("install_master", install_master, %i[seed_master orchestrations run_overstate])
          __needs("masterless", masterless, %i[minion_id])
          __needs("a minion", !no_minion, %i[master_id])
          __needs("run_highstate", run_highstate, %i[pillar_data])
          __needs("a highstate from a master", run_highstate && __runs_from_master?, %i[salt_args])
          __needs("a highstate by salt-call", run_highstate && !__runs_from_master?, %i[salt_call_args])
          __needs("Windows", false, %i[run_service])
          return if !log_level || LOG_LEVELS.include?(log_level.to_s)

          __notice(:log_level, "log_level #{log_level.to_s.inspect} counts as \"debug\", as in Vagrant",
                   Vprov::Findings.suggest(log_level, LOG_LEVELS, "Use one of: #{LOG_LEVELS.join(", ")}."))
        end

        def __needs(what, present, names)
          return if present

          names.select { |name| __settings[name] }.each do |name|
            __notice(name, "#{name} has no effect without #{what}", "See docs/salt.md, or remove it.")
          end
        end
      end
    end
  end
end
