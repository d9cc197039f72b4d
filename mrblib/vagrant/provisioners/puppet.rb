require "vagrant/provisioners/support/checked_config"
require "vagrant/provisioners/support/folder"

module Vagrant
  module Provisioners
    module Puppet
      class Config < CheckedConfig
        VARIABLE_NAME = /\A[A-Za-z_]\w*\z/

        settings %i[binary_path environment environment_path environment_variables hiera_config_path
                    manifest_file manifests_path module_path nfs structured_facts synced_folder_args
                    synced_folder_type working_directory],
                 temp_dir: "/tmp/vagrant-puppet"
        collections facter: {}, options: []

        def __absorb(other) = __combining(other, %i[facter]) { super(other) }

        def __environments = __record[:environment_path]&.then { |value| Folder.from(value) }
        def __environment = __text(:environment) || "production"
        def __modules = [__record[:module_path]].flatten.compact.map { |path| Folder.from(path) }
        def __manifest = __text(:manifest_file) || "default.pp"

        # With environments, only a manifest_file replaces the environment's own manifests.
        def __manifests
          Folder.from(__record[:manifests_path] || "manifests") if !__environments || __record[:manifest_file]
        end

        def __watched_paths(root)
          paths = [__manifests, *__modules].compact.select(&:on_host?).map(&:path)
          paths << File.join(__environments.path, __environment) if __environments&.on_host?
          hiera = __text(:hiera_config_path)
          paths += [hiera, *%w[data hieradata].map { |name| File.join(File.dirname(hiera), name) }] if hiera
          __patterns(paths, root)
        end

        def __watched_on(entry, context)
          paths = [__manifests, *__modules].compact.reject(&:on_host?).map(&:path)
          paths << File.join(__environments.path, __environment) if __environments && !__environments.on_host?
          __patterns_behind(paths, entry, context.root)
        end

        private

        def __title = "puppet"
        def __open_to_references = %i[facter environment_variables]
        def __text(name) = Vprov::Values.plain(__record[name])&.to_s

        def __check(root)
          __check_folder(:manifests_path, __manifests, root, :manifest_file, __manifest) if __manifests
          if __environments
            __check_folder(:environment_path, __environments, root, :environment, __environment)
          end
          __modules.each { |folder| __check_path(:module_path, File.expand_path(folder.path, root)) }
          hiera_config_path&.then { |path| __check_path(:hiera_config_path, File.expand_path(path, root)) }
          __expect(:facter, Hash)
          __check_variables if __expect(:environment_variables, Hash) && environment_variables.is_a?(Hash)
          __report_ignored
        end

        def __check_folder(name, folder, root, inner_name, inner)
          return unless folder.on_host?

          path = File.expand_path(folder.path, root)
          File.directory?(path) ? __check_path(inner_name, File.join(path, inner)) : __check_path(name, path)
        end

        def __check_path(name, path)
          return if File.exist?(path)

          __fault(name, "the #{name} #{path} does not exist", "Create it, or correct the path.")
        end

        def __check_variables
          environment_variables.keys.map(&:to_s).grep_v(VARIABLE_NAME).each do |name|
            __fault(:environment_variables, "#{name.inspect} cannot name a variable",
                    "Use letters, digits and underscores.")
          end
        end

        def __report_ignored
          (%i[nfs synced_folder_args synced_folder_type] & __record.names).each do |name|
            __notice(name, "#{name} has no effect: Puppet's folders are uploaded for each run", "Remove it.")
          end
          if manifests_path && !__manifests
            __notice(:manifests_path, "manifests_path has no effect beside environment_path",
                     "Set manifest_file too.")
          end
          return unless environment && !__environments

          __notice(:environment, "environment has no effect alone", "Set environment_path too.")
        end
      end
    end
  end
end
