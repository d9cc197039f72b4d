module Vagrant
  module Provisioners
    module Salt
      # Points a minion at its master. It trusts only the first that it meets, so a move removes that key.
      module MasterChange
        LAST_MASTER = "/var/lib/vprov/salt-master".freeze
        # It sorts after the file of the bootstrap script's -A, which goes with it if they agree.
        DROP_IN = "/etc/salt/minion.d/99-vprov-master.conf".freeze
        REMOVE_DROP_IN = <<~SH.freeze
          theirs=/etc/salt/minion.d/99-master-address.conf
          if [ -e #{DROP_IN} ] && cmp -s #{DROP_IN} $theirs; then rm -f $theirs; fi
          rm -f #{DROP_IN}
        SH

        private

        # Yields whether the master is another than at the last run, for the block to configure the rest.
        def with_master(installing:)
          master = config.__master(root)
          # Another of the machine's steps may be the one that names it.
          return yield(false) if config.no_minion || (!master && !only_step?)

          now = as_yaml(master)
          before = answer_to("cat #{LAST_MASTER}", sudo: true)
          moved = before && before != now
          puts "Moving the minion to the master #{master ? now : "of its own configuration"}" if moved
          in_guest("name the master", "#{forget_key if moved}\n#{REMOVE_DROP_IN}#{drop_in}")
          yield moved
          restart = moved || (!before && !installing && config.__master_address)
          # Until its restart, the minion may have fetched the old key again.
          in_guest("restart the minion", <<~SH)
            #{forget_key if moved}
            #{restart_daemon(:minion) if restart}
            mkdir -p #{File.dirname(LAST_MASTER)} && printf %s #{quote(now)} >#{LAST_MASTER}
          SH
        end

        def only_step? = salt_configs&.size == 1

        def restart_daemon(role)
          <<~SH
            if [ -d /run/systemd/system ]; then
              if systemctl -q is-active salt-#{role} || systemctl -q is-enabled salt-#{role} 2>/dev/null; then
                systemctl restart salt-#{role} || exit
              fi
            elif service salt-#{role} status >/dev/null 2>&1; then
              service salt-#{role} restart || exit
            fi
          SH
        end

        def as_yaml(master)
          master = plain(master)
          master = master.to_s.strip if master.is_a?(String) || master.is_a?(Symbol)
          master.is_a?(String) && master.match?(/\A[\w.-]+\z/) ? master : JSON.generate(master)
        end

        def drop_in
          address = config.__master_address or return

          "mkdir -p #{File.dirname(DROP_IN)}\n#{write(DROP_IN, "master: #{as_yaml(address)}\n", mode: 0o644)}"
        end

        def pki_folder(role) = config.__daemon_settings(role, root)&.[]("pki_dir") || "/etc/salt/pki/#{role}"
        def master_key = "#{pki_folder(:minion)}/minion_master.pub"
        def forget_key = "rm -f #{quote(master_key)}"
      end
    end
  end
end
