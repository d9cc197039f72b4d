module Vagrant
  module Plugins
    # The `hosts` and `hostmanager` provisioners. The names are there before any step runs.
    class Known < Plugin::V2::Provisioner
      def provision = machine.ui.info("The machine already knows the names.")
    end

    # The settings of the `hosts` provisioner.
    class Hosts < Config::Section
      OWN_ADDRESS = %w[@vagrant_private_networks @vagrant_ssh].freeze

      settings %i[autoconfigure sync_hosts add_localhost_hostnames change_hostname exports imports]
      collections hosts: []

      def add_host(address, names) = hosts << [address, Array(names)]

      def add_ipv6_multicast
        add_host("ff02::1", "ip6-allnodes")
        add_host("ff02::2", "ip6-allrouters")
      end

      def __amend(row, context)
        record = __settings
        %i[exports imports].select { |name| record[name] }.each do |name|
          context.notice("#{name} of the hosts provisioner has no effect: every machine knows every other",
                         record.place(name), "Add further names with add_host.")
        end
        own, others = record[:hosts].to_a.partition { |address, _| OWN_ADDRESS.include?(address) }
        context.add_to_etc_hosts(row, :aliases, own.flat_map(&:last).map(&:to_s) - ["@vagrant_hostnames"])
        context.add_to_etc_hosts(row, :extra_lines, others.map { |address, names| [address, *names].join(" ") })
      end
    end
  end
end
