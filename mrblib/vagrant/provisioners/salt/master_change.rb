module Vagrant
  module Provisioners
    module Salt
      # Points a minion at its master. It trusts only the first that it meets, so a move removes that key.
      module MasterChange
        LAST_MASTER = "/var/lib/vprov/salt-master".freeze
        # It exists while vprov owes the minion a start, so a step that was cut short makes up for it.
        STOPPED = "/var/lib/vprov/salt-minion-stopped".freeze
        SYSTEMD = "[ -d /run/systemd/system ]".freeze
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
          restart = moved || (!before && !installing && config.__master_address)
          # The bootstrap script may start the minion, and one that is stopped while it starts can hang.
          # So the restart has its stop before that script, and its start after it.
          in_guest("name the master", <<~SH)
            mkdir -p #{File.dirname(LAST_MASTER)} || exit
            #{if_in_service(:minion, ": >#{STOPPED}; #{service(:minion, :stop)}") if restart}
            #{forget_key if moved}
            #{REMOVE_DROP_IN}#{drop_in}
          SH
          yield moved
          # A minion that is no service was not stopped, and may have fetched the old key again.
          in_guest("start the minion", <<~SH)
            #{"[ -e #{STOPPED} ] || #{in_service(:minion)} || #{forget_key}" if moved}
            if [ -e #{STOPPED} ]; then #{service(:minion, :start)}; rm #{STOPPED}; fi
            printf %s #{quote(now)} >#{LAST_MASTER}
          SH
        end

        def only_step? = salt_configs&.size == 1

        def restart_daemon(role) = if_in_service(role, service(role, :restart))

        def if_in_service(role, script) = "if #{in_service(role)}; then #{script}; fi\n"

        # A shell condition: the daemon is running, or is meant to.
        def in_service(role)
          "if #{SYSTEMD}; then systemctl -q is-active salt-#{role} || systemctl -q is-enabled salt-#{role}; " \
            "else service salt-#{role} status; fi >/dev/null 2>&1"
        end

        def service(role, verb)
          "if #{SYSTEMD}; then systemctl #{verb} salt-#{role}; else service salt-#{role} #{verb}; fi || exit"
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
