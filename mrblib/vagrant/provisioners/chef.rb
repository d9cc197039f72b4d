require "vagrant/provisioners/support/checked_config"
require "vagrant/provisioners/support/folder"

module Vagrant
  module Provisioners
    module Chef
      class Config < CheckedConfig
        settings %i[binary_env binary_path installer_download_path],
                 channel: "stable", install: true, log_level: :info, product: "chef", version: :latest,
                 omnibus_url: "https://omnitruck.chef.io"

        private

        def __manual = "chef"

        def __check(_root)
          __require(:log_level, "Leave it out, or name a level such as :warn.")
          return if !install || %w[true force].include?(install.to_s)

          __notice(:install, "install = #{Vprov::Findings.quote(install)} counts as true, as in Vagrant",
                   'Use true, false or "force".')
        end

        def __require(name, hint)
          return unless Vprov::Values.plain(public_send(name)).to_s.strip.empty?

          __fault(name, "#{name} is missing or empty", hint)
        end
      end

      class ApplyConfig < Config
        settings %i[recipe], upload_path: "/tmp/vagrant-chef-apply"

        private

        def __title = "chef_apply"
        def __open_to_references = %i[recipe]

        def __check(root)
          super
          __expect(:recipe, String)
          __require(:recipe, %(For example: chef.recipe = 'package "git"'))
          __require(:upload_path, "Leave it out, or name a folder.")
        end
      end

      # For the three that take a run list.
      class RunConfig < Config
        PROXIES = %i[http_proxy http_proxy_user http_proxy_pass https_proxy https_proxy_user https_proxy_pass
                     no_proxy].freeze

        settings PROXIES + %i[arguments custom_config_path enable_reporting encrypted_data_bag_secret_key_path
                              environment file_backup_path file_cache_path formatter node_name
                              provisioning_path],
                 attempts: 1, verbose_logging: false
        collections json: {}, run_list: []

        def add_recipe(name) = __add("recipe", name)
        def add_role(name) = __add("role", name)

        def __known_names = super + %i[add_recipe add_role]
        def __guest_folder = Vprov::Values.plain(__record[:provisioning_path] || "/tmp/vagrant-chef").to_s

        def __absorb(other)
          lists = [__record[:run_list], other.__settings[:run_list]]
          __combining(other, %i[json]) { super(other) }
          __record.values[:run_list] = lists.flatten(1) if lists.all?(Array)
        end

        def __watched_paths(root) = __escaped(__files(root).values, root)

        # The validation key is not among them, since it is taken out of the image.
        def __secrets(_root)
          Passwords.places_in(__record.values.slice(:json, *PROXIES)) +
            __record.values.slice(:encrypted_data_bag_secret_key_path).compact.keys
        end

        private

        def __open_to_references = PROXIES + %i[json run_list environment node_name]
        def __file_settings = %i[custom_config_path encrypted_data_bag_secret_key_path]

        def __files(root)
          paths = Vprov::Values.plain(__record.values.slice(*__file_settings).compact)
          paths.transform_values { |path| File.expand_path(path.to_s, root) }
        end

        def __add(kind, name)
          run_list << (name.to_s.match?(/\A#{kind}\[.+\]\z/) ? name.to_s : "#{kind}[#{name}]")
        end

        def __check(root)
          super
          __expect(:json, Hash)
          __expect(:run_list, Array, String)
          __files(root).each { |name, path| __check_file(name, path) }
          return if attempts.is_a?(Integer) && attempts.positive?

          __fault(:attempts, "attempts must be a whole number above 0", "For example: attempts = 3")
        end
      end

      class ClientConfig < RunConfig
        settings %i[chef_server_url client_key_path validation_key_path],
                 delete_client: false, delete_node: false, validation_client_name: "chef-validator"

        # Those that `knife ssl fetch` has stored, beside the validation key or in the project.
        def __certificates(root)
          key = __files(root)[:validation_key_path]
          folders = [*(File.dirname(key) if key), File.join(root, ".chef")].uniq
          folders.flat_map do |folder|
            names = Dir.glob("trusted_certs/*.{crt,pem}", base: folder)
            names.map { |name| File.join(folder, name) }.select { |path| File.file?(path) }
          end
        end

        def __watched_paths(root) = super + __escaped(__certificates(root), root)

        private

        def __title = "chef_client"
        def __open_to_references = super + %i[chef_server_url validation_client_name]
        def __file_settings = super + %i[validation_key_path]

        def __check(root)
          super
          __require(:chef_server_url, "Give the server's URL, with its organization.")
          __require(:validation_key_path, "Name the key with which the node registers.")
        end
      end

      # For the two that need no server.
      class LocalConfig < RunConfig
        KINDS = %i[cookbooks roles data_bags environments nodes].freeze

        settings KINDS.map { |kind| :"#{kind}_path" } + %i[synced_folder_type]

        # Each as a Folder with an absolute path, which need not exist.
        def __folders(kind, root)
          value = __record.values.fetch(:"#{kind}_path") { kind == :cookbooks ? __usual_cookbooks : [] }
          value = [value] if !value.is_a?(Array) || value.first.is_a?(Symbol)
          value.compact.map { |item| Folder.from(item) }.map do |folder|
            next Folder.new(folder.side, File.expand_path(folder.path, root)) if folder.on_host?

            Folder.new(folder.side, File.absolute_path(folder.path, File.absolute_path(__guest_folder, "/")))
          end
        end

        # What Chef reads of a folder. One that holds the project itself may hold anything else too.
        def __members(kind, path, root)
          return ["."] unless kind == :cookbooks && "#{root}/".start_with?(File.join(path, ""))

          Dir.children(path).sort.select do |name|
            %w[metadata.rb metadata.json recipes].any? { |sign| File.exist?(File.join(path, name, sign)) }
          end
        end

        def __watched_paths(root)
          paths = __read_folders(root).select { |_, folder| folder.on_host? }.flat_map do |kind, folder|
            __members(kind, folder.path, root).map { |name| File.join(folder.path, name) }
          end
          nodes = __escaped(__folders(:nodes, root).select(&:on_host?).map(&:path), root)
          super + (__patterns(paths, root) - nodes)
        end

        def __watched_on(entry, context)
          paths = __read_folders(context.root).map(&:last).reject(&:on_host?).map(&:path)
          __patterns_behind(paths, entry, context.root)
        end

        # These files stay in the guest, as the attributes do.
        def __secrets(root) = super + __with_passwords(__data(root))
        def __secrets_on(entry, context) = __with_passwords(__shared_data(entry, context.root))

        # What each JSON file of the workstation's roles, data bags and environments holds, by its path.
        def __data(root) = __json_files(__data_folders(root).select(&:on_host?).map(&:path))

        # The same for the guest's, as far as they are in synced folders.
        def __shared_data(entry, root)
          folders = __data_folders(root).reject(&:on_host?)
          __json_files(folders.flat_map { |folder| SharedFolders.new(entry, root).behind(folder.path) })
        end

        private

        def __data_folders(root) = %i[roles data_bags environments].flat_map { |kind| __folders(kind, root) }
        def __with_passwords(files) = files.select { |_, data| Passwords.places_in(data).any? }.keys

        def __json_files(folders)
          require "json"
          files = folders.flat_map do |folder|
            Dir.glob("**/*.json", base: folder).map { |name| File.join(folder, name) }
          end
          files.to_h { |path| [path, __parsed(path)] }
        end

        def __parsed(path)
          JSON.parse(File.read(path))
        rescue StandardError
          nil # Chef's own message will say more.
        end

        def __usual_cookbooks = [*("cookbooks" unless __record[:recipe_url]), [:vm, "cookbooks"]]

        # Chef itself writes the nodes, so they do not count.
        def __read_folders(root)
          (KINDS - [:nodes]).flat_map { |kind| __folders(kind, root).map { |folder| [kind, folder] } }
        end

        def __check(root)
          super
          KINDS.each { |kind| __check_folders(kind, root) }
          __require_folder(:cookbooks, root, "Name the folder that holds the cookbooks.")
          __require_folder(:environments, root, "An environment is read from there.") if environment
          return unless synced_folder_type

          __notice(:synced_folder_type,
                   "synced_folder_type has no effect: Chef's folders are uploaded for each run", "Remove it.")
        end

        def __require_folder(kind, root, hint)
          __fault(:"#{kind}_path", "#{kind}_path is missing or empty", hint) if __folders(kind, root).empty?
        end

        def __check_folders(kind, root)
          name = :"#{kind}_path"
          folders = __folders(kind, root)
          missing = folders.select { |folder| folder.on_host? && !File.directory?(folder.path) }
          missing.each do |folder|
            what = "the #{name} #{folder.path} does not exist"
            hint = "Create it, or correct the path."
            next __fault(name, what, hint) if __essential?(kind, missing == folders)

            __notice(name, "#{what}, and is left out", hint)
          end
        end

        def __essential?(kind, _all_missing) = kind == :environments
      end

      class SoloConfig < LocalConfig
        settings %i[recipe_url], legacy_mode: false

        private

        def __title = "chef_solo"
        def __open_to_references = super + %i[recipe_url]
      end

      class ZeroConfig < LocalConfig
        private

        def __title = "chef_zero"
        def __essential?(kind, all_missing) = super || (kind == :nodes && all_missing)

        def __check(root)
          super
          __require_folder(:nodes, root, "Name a folder in which Chef can keep its nodes.")
        end
      end
    end
  end
end
