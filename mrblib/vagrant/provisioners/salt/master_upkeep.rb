module Vagrant
  module Provisioners
    module Salt
      # Makes a master follow the project's edits, where the bootstrap script and Salt's defaults would not.
      module MasterUpkeep
        # A copy of each key that vprov has had the master accept.
        SEEDED = "/var/lib/vprov/salt-seeds".freeze
        # For 20 seconds by default, a master overlooks new files. The user's own drop-ins sort later, and win.
        LIST_CACHE = "fileserver_list_cache_time".freeze
        NO_LIST_CACHE = "/etc/salt/master.d/00-vprov.conf".freeze

        private

        def prepare_master(restart:)
          in_guest("prepare the master", <<~SH)
            #{withdraw_seeds if salt_configs}
            #{write_seeds(SEEDED) if config.__seeds.any?}
            if #{own_list_cache}; then
              rm -f #{NO_LIST_CACHE}
            elif [ ! -s #{NO_LIST_CACHE} ]; then
              mkdir -p #{File.dirname(NO_LIST_CACHE)} && rm -f #{NO_LIST_CACHE}
              #{write(NO_LIST_CACHE, "#{LIST_CACHE}: 0\n", mode: 0o644)}
              #{restart_daemon(:master) if restart}
            fi
          SH
        end

        # Shell code that succeeds if the master's configuration has the setting.
        def own_list_cache
          given = config.__daemon_settings(:master, root)
          given ? given.key?(LIST_CACHE).to_s : "grep -qs '^[ \"]*#{LIST_CACHE}' /etc/salt/master"
        end

        # A master waits for every minion that it has accepted, so one that has left would fail each highstate.
        def withdraw_seeds
          listed = salt_configs.flat_map { |other| other.__seeds.keys }
          <<~SH
            for copy in #{SEEDED}/*; do
              case ${copy##*/} in (#{["''", *listed.map { |minion| quote(minion) }].join("|")}) continue ;; esac
              accepted=#{Bootstrap::ACCEPTED_KEYS}/${copy##*/}
              if cmp -s "$copy" "$accepted"; then
                echo "Withdrawing the key of ${copy##*/}"
                rm -f "$accepted" || exit
              fi
              rm -f "$copy"
            done
          SH
        end
      end
    end
  end
end
