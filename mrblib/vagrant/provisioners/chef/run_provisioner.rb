require "vagrant/provisioners/chef/provisioner"

module Vagrant
  module Provisioners
    module Chef
      # Writes Chef's configuration and attributes where Vagrant would, and runs the run list.
      # A subclass gives `role`, which is "solo" or "client", and adds to `directives`, `files` and `mode`.
      class RunProvisioner < Provisioner
        SECRET = "encrypted_data_bag_secret_key".freeze
        CUSTOM_CONFIG = "custom-config.rb".freeze

        def provision
          hide_passwords([config.json, proxies])
          refuse_secrets_in_image
          prepare("chef-#{role}")
          puts "The run list is empty." if run_list.empty? && !attributes.key?("run_list")
          write_files
          converge(1)
        end

        private

        def folder = config.__guest_folder
        def in_folder(name) = File.join(folder, name)
        def config_file = in_folder("#{role}.rb")
        def mode = []

        # A reference's text may end with a newline.
        def text(name) = config.public_send(name)&.to_s&.chomp
        def run_list = Array(config.run_list).map { |item| item.to_s.chomp }
        def proxies = RunConfig::PROXIES.to_h { |name| [name, text(name)] }

        def node_name
          names = [text(:node_name), machine.config.vm.hostname].map(&:to_s)
          names.find { |name| !name.empty? } || generated_name
        end

        def generated_name = "vagrant-#{Digest::MD5.hexdigest(machine.id.to_s)[0, 8]}"

        def attributes
          own = plain(config.json || {})
          stop("needs a Hash as json", 'Name the reference: json = { "name" => reference }') unless own.is_a?(Hash)
          own = own.transform_keys(&:to_s)
          run_list.empty? ? own : own.merge("run_list" => run_list)
        end

        def kept_folders
          { file_cache_path: text(:file_cache_path) || "/var/chef/cache",
            file_backup_path: text(:file_backup_path) || "/var/chef/backup" }
        end

        def secret_path = (in_folder(SECRET) if config.encrypted_data_bag_secret_key_path)

        # Each is a line of Chef's configuration.
        def directives
          { node_name: node_name, **kept_folders, log_level: config.log_level.to_sym,
            verbose_logging: !!config.verbose_logging, encrypted_data_bag_secret: secret_path, **proxies,
            **{ environment: text(:environment), add_formatter: text(:formatter),
                enable_reporting: config.enable_reporting }.compact }
        end

        # The user's own comes last, and so wins.
        def configuration
          lines = directives.map { |name, value| "#{name} #{value.inspect}\n" }
          lines << "Chef::Config.from_file #{in_folder(CUSTOM_CONFIG).inspect}\n" if config.custom_config_path
          lines.join
        end

        def custom_configuration
          config.custom_config_path&.then { |path| read_file(:custom_config_path, path) }
        end

        def files
          { config_file => configuration, in_folder("dna.json") => JSON.pretty_generate(attributes),
            in_folder(CUSTOM_CONFIG) => custom_configuration }.compact
        end

        # As under Vagrant, recipes and later steps may write to these folders as the login user.
        def write_files
          user = quote(answer_to("id -u") || 0)
          in_guest("write Chef's files", <<~SH)
            for folder in #{quote_all([folder, *kept_folders.values])}; do
              [ -d "$folder" ] || { (umask 022 && mkdir -p "$folder") || exit; chown #{user} "$folder"; }
            done
            #{claiming("provisioning_path")}
            #{files.map { |path, content| put(path, content) }.join}
          SH
        end

        def converge(attempt)
          run_chef(with_secret + chef_command("chef-#{role}", arguments, config.arguments))
        rescue Vprov::Runtime::Failure
          raise if attempt >= config.attempts

          puts "The run has failed. Attempt #{attempt + 1} of #{config.attempts}:"
          converge(attempt + 1)
        end

        # The key is in the guest only while Chef runs.
        def with_secret
          return "" unless secret_path

          key = read_secret(:encrypted_data_bag_secret_key_path, config.encrypted_data_bag_secret_key_path)
          claiming("provisioning_path") + temporary([secret_path]) + put(secret_path, key)
        end

        def arguments
          # Chef 10 lacks the option, and the version of a Chef that was there already is unknown.
          formats = config.install && (!wanted_version || wanted_version.to_i >= 11)
          ["--config", config_file, "--json-attributes", in_folder("dna.json"), *mode,
           "--log_level", config.log_level, "--no-color", *("--force-formatter" if formats)]
        end
      end
    end
  end
end
