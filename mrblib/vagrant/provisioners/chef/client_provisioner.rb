require "vagrant/provisioners/chef/run_provisioner"

module Vagrant
  module Provisioners
    module Chef
      # Runs chef-client against a server, and takes the node off it before the machine is destroyed.
      class ClientProvisioner < RunProvisioner
        # The node's name and configuration as of the last run, since a restart may empty /tmp.
        KEPT = "/var/lib/vprov/chef-client".freeze
        TRUSTED = "#{KEPT}/trusted_certs".freeze
        HOSTED = /\.(?:chef\.io|opscode\.com)\z/

        def provision
          warn_of_unchecked_server
          dropping_identity([client_key, validation_key, KEPT]) do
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
          name = registered_name or return
          hide_secrets
          kinds.each { |kind| delete(kind, name) }
        rescue Vagrant::Errors::VagrantError => e
          puts "The node may still be on the Chef server (#{e.message}). Delete it there with knife."
        end

        private

        def role = "client"
        def client_key = text(:client_key_path) || "/etc/chef/client.pem"
        def validation_key = in_folder("validation.pem")
        def registered_name = answer_to("cat #{KEPT}/node_name", sudo: true)

        # A machine that is made again needs a new one: the server may still have the old client.
        def generated_name = registered_name || "vagrant-#{SecureRandom.hex(4)}"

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
          return { ssl_verify_mode: :verify_peer, trusted_certs_dir: TRUSTED } if certificates.any?

          { ssl_verify_mode: server.match?(HOSTED) ? :verify_peer : :verify_none }
        end

        def warn_of_unchecked_server
          return if server.empty? || verification[:ssl_verify_mode] == :verify_peer
          return if custom_configuration&.include?("ssl_verify_mode")

          puts "The certificate of #{server} is not checked. " \
               "To have it checked, run `knife ssl fetch` in the project."
        end

        def write_certificates
          files = certificates.uniq { |path| File.basename(path) }.map do |path|
            write(File.join(TRUSTED, File.basename(path)), read_file(:certificate, path), mode: 0o644)
          end
          "mkdir #{TRUSTED} || exit\n#{files.join}" if files.any?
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
            mkdir -p #{quote(File.dirname(client_key))} #{KEPT} && chmod 700 #{KEPT} &&
              printf %s #{quote(node_name)} >#{KEPT}/node_name && rm -rf #{TRUSTED} || exit
            #{write_certificates}
          SH
          super
          in_guest("keep Chef's configuration", <<~SH)
            for name in client.rb #{CUSTOM_CONFIG}; do
              [ ! -f #{quote(folder)}/$name ] || cp #{quote(folder)}/$name #{KEPT} || exit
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
              [ ! -f #{KEPT}/$name ] || { claim "$file" && cp #{KEPT}/$name "$file"; } || exit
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
