module Vagrant
  module Plugins
    # `config.hostmanager`. Guests know every name anyway, so this adds aliases and the workstation's file.
    class Hostmanager < Config::Section
      # What vprov does whatever the file says.
      FIXED = { enabled: true, manage_guest: true, include_offline: true, ignore_private_ip: false }.freeze
      EVENTS = ["after up", "after reload", "after provision"].freeze

      settings %i[ip_resolver manage_host ignore_public_ip], FIXED
      collections aliases: []

      # Adds a machine's names to the workstation's hosts file.
      HostsEntryJob = Struct.new(:names) do
        def title = "hostmanager"

        def call(task)
          machine = task.context.machine
          address = Vprov::Runtime::Machine.new(machine).address or return
          Vprov::HostsFile.set(task.context.project_id, machine, "#{address} #{names.join(" ")}")
        end
      end

      def __amend(row, context)
        record = __settings
        report_ignored(record, context)
        aliases = Array(record[:aliases]).flat_map { |name| name.to_s.split }
        context.add_to_etc_hosts(row, :aliases, aliases)
        return unless record[:manage_host] == true

        job = hosts_entry_job(row[:spec], aliases)
        row[:triggers] << context.ruby_trigger(EVENTS, :hostmanager, job, record.place(:manage_host))
      end

      private

      def report_ignored(record, context)
        differing = FIXED.keys.select { |name| record.values.key?(name) && !!record[name] != FIXED[name] }
        differing << :ip_resolver if record[:ip_resolver]
        differing.each do |name|
          context.report_ignored("config.hostmanager.#{name}", record.place(name),
                                 "has no effect: every machine always knows every cluster address")
        end
      end

      def hosts_entry_job(spec, aliases)
        hostname = spec[:vm][:values].assoc("hostname")&.at(1)
        HostsEntryJob.new([hostname || spec[:name], *aliases].uniq.grep(/\A[\w.-]+\z/))
      end
    end
  end
end
