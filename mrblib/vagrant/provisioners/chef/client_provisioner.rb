require "vagrant/provisioners/chef/run_provisioner"

module Vagrant
  module Provisioners
    module Chef
      # Runs chef-client against a server, and takes the node off it before the machine is destroyed.
      class ClientProvisioner < RunProvisioner
        # The node's name and configuration as of the last run, since a restart may empty /tmp.
        KEPT = "/var/lib/vprov/chef-client".freeze
        HOSTED = /\.(?:chef\.io|opscode\.com)\z/

        def provision
          warn_of_unchecked_server
          dropping_identity([client_key, validation_key, kept]) do
            super()
          ensure
            cleanup if machine.scratch?
          end
        end

        # The node goes first, since the client's key is what deletes it.
        def cleanup
          kinds = %w[node client].select { |kind| config.public_send("delete_#{kind}") }
          return if kinds.empty? || machine.state.id == :not_created

          start unless machine.state.id == :running
          name = registered_name
          return puts "Chef has not run with the key #{client_key}, so no node is deleted." unless name

          hide_secrets
          kinds.each { |kind| delete(kind, name) }
        rescue Vagrant::Errors::VagrantError => e
          puts "The node may still be on the Chef server (#{e.message}). Delete it there with knife."
        end

        private

        def role = "client"
        def client_key = text(:client_key_path) || "/etc/chef/client.pem"
        def validation_key = in_folder("validation.pem")

        # A step with another client key than the first registers another node, and gets a folder of its own.
        def kept
          @kept ||= begin
            first = answer_to("cat #{KEPT}/client.rb", sudo: true)&.[](/^client_key (.*)/, 1)
            [nil, client_key.inspect].include?(first) ? KEPT : "#{KEPT}-#{Digest::MD5.hexdigest(client_key)}"
          end
        end

        def trusted = "#{kept}/trusted_certs"
        def registered_name = answer_to("cat #{kept}/node_name", sudo: true)

        # A machine that is made again needs a new one: the server may still have the old client.
        def generated_name = registered_name || name_of_existing_key || "vagrant-#{SecureRandom.hex(4)}"

        # 0.3.0 noted one name for all of a machine's keys.
        def name_of_existing_key = answer_to("test -e #{quote(client_key)} && cat #{KEPT}/node_name", sudo: true)

        def server = text(:chef_server_url).to_s[%r{\Ahttps://(?:[^/@]*@)?([^/:]+)}i, 1].to_s.downcase

        # knife names a certificate after its subject, so one with the server's name is made out to it.
        def certificates
          names = [server, server.sub(/\A[^.]+/, "wildcard")].map { |name| name.tr(".", "_") }
          all = config.__certificates(root)
          all.any? { |path| names.include?(File.basename(path, ".*").downcase) } ? all : []
        end

        # Most labs' servers sign their own certificates, and Vagrant checks none. So it is checked where that
        # can succeed.
        def verification
          return { ssl_verify_mode: :verify_peer, trusted_certs_dir: trusted } if certificates.any?

          { ssl_verify_mode: server.match?(HOSTED) ? :verify_peer : :verify_none }
        end

        def warn_of_unchecked_server
          return if server.empty? || verification[:ssl_verify_mode] == :verify_peer
          return if custom_configuration&.include?("ssl_verify_mode")

          puts "The certificate of #{server} is not checked. " \
               "To have it checked, store it in the project's .chef/trusted_certs, as `knife ssl fetch` does."
        end

        def write_certificates
          files = certificates.uniq { |path| File.basename(path) }.map do |path|
            write(File.join(trusted, File.basename(path)), read_file(:certificate, path), mode: 0o644)
          end
          "mkdir #{trusted} || exit\n#{files.join}" if files.any?
        end

        def directives
          super.merge(chef_server_url: text(:chef_server_url), **verification,
                      validation_client_name: text(:validation_client_name), validation_key: validation_key,
                      client_key: client_key, pid_file: "/var/run/chef/chef-client.pid")
        end

        def configuration = "log_location STDOUT\nMixlib::Log::Formatter.show_time = true\n#{super}"
        def files = super.merge(validation_key => read_secret(:validation_key_path, config.validation_key_path))

        def write_files
          in_guest("note the node's name", <<~SH)
            mkdir -p #{quote(File.dirname(client_key))} #{kept} && chmod 700 #{kept} &&
              printf %s #{quote(node_name)} >#{kept}/node_name && rm -rf #{trusted} || exit
            #{write_certificates}
          SH
          super
          in_guest("keep Chef's configuration", <<~SH)
            for name in client.rb #{CUSTOM_CONFIG}; do
              [ ! -f #{quote(folder)}/$name ] || cp #{quote(folder)}/$name #{kept} || exit
            done
          SH
        end

        # `destroy` has run no step that would have made them known.
        def hide_secrets
          hide_passwords(config.__record.values.slice(:json, *RunConfig::PROXIES))
          key = on_host(config.validation_key_path)
          read_secret(:validation_key_path, key) if File.file?(key) && File.readable?(key)
        end

        def start
          puts "Starting the machine, to take it off the Chef server"
          task.boot
        end

        # As in Vagrant, a server that is gone does not keep the machine.
        def delete(kind, name)
          puts "Deleting the #{kind} #{name} from the Chef server"
          status = execute(<<~SH, true) { |_, bytes| print bytes }
            #{claiming("provisioning_path")}
            for name in client.rb #{CUSTOM_CONFIG}; do
              file=#{quote(folder)}/$name
              [ ! -f #{kept}/$name ] || { claim "$file" && cp #{kept}/$name "$file"; } || exit
            done
            #{"PATH=#{guest_word(config.binary_path)}:$PATH" if config.binary_path}
            knife #{quote_all([kind, "delete", name, "--config", config_file, "--yes"])}
          SH
          return if status.zero?

          puts "The #{kind} #{name} may still be on the Chef server (status #{status}). " \
               "Delete it there with knife."
        end
      end
    end
  end
end
