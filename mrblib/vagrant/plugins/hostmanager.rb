module Vagrant
  module Plugins
    # `config.hostmanager`. Guests know every name anyway, so this adds aliases and the workstation's file.
    class Hostmanager < Config::Section
      # What vprov does whatever the file says.
      FIXED = { enabled: true, manage_guest: true, include_offline: true, ignore_private_ip: false }.freeze

      settings %i[ip_resolver manage_host ignore_public_ip], FIXED
      collections aliases: []

      # Adds a machine's names to the workstation's hosts file.
      Announcement = Struct.new(:names) do
        def title = "hostmanager"

        def call(task)
          address = Vprov::Runtime::Machine.new(task.facts["machine"]).address
          Vprov::HostNames.set(task.facts["project_id"], task.facts["machine"], "#{address} #{names.join(" ")}") if address
        end
      end

      def __amend(row, context)
        record = __settings
        report_idle(record, context)
        aliases = Array(record[:aliases]).flat_map { |name| name.to_s.split }
        row[:spec][:vm][:values] << ["aliases", aliases, record.place(:aliases)] unless aliases.empty?
        announce(row, aliases, record.place(:manage_host)) if record[:manage_host] == true
      end

      private

      def report_idle(record, context)
        differing = FIXED.keys.select { |name| record.values.key?(name) && !!record[name] != FIXED[name] }
        differing << :ip_resolver if record[:ip_resolver]
        differing.each do |name|
          context.notice("config.hostmanager.#{name} has no effect: every machine always knows every cluster address",
                         record.place(name), "It can stay for Vagrant.")
        end
      end

      def announce(row, aliases, where)
        hostname = row[:spec][:vm][:values].assoc("hostname")&.at(1)
        job = Announcement.new([hostname || row[:spec][:name], *aliases].uniq.grep(/\A[\w.-]+\z/))
        row[:triggers] << { events: ["after up", "after reload", "after provision"],
                            step: { type: "hostmanager", handle: Vprov::Runtime.enlist(:hostmanager, where, job),
                                    options: { settings: {} }, where: where } }
      end
    end
  end
end
