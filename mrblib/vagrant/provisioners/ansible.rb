require "vagrant/provisioners/support/checked_config"
require "vagrant/provisioners/ansible/playbook_files"
require "vagrant/provisioners/ansible/published_inventory"

module Vagrant
  module Provisioners
    module Ansible
      GROUP_TITLE = /\A[^\x00-\x20:\[\]]+(?::children|:vars)?\z/

      # What `ansible` and `ansible_local` have in common.
      class PlaybookConfig < CheckedConfig
        MODES = %w[auto 1.8 2.0].freeze

        settings %i[become_user config_file extra_vars galaxy_role_file galaxy_roles_path inventory_path limit
                    playbook raw_arguments skip_tags start_at_task tags vault_password_file],
                 become: false, compatibility_mode: "auto", groups: {}, host_vars: {},
                 galaxy_command: "ansible-galaxy install --role-file=%{role_file} " \
                                 "--roles-path=%{roles_path} --force",
                 playbook_command: "ansible-playbook", verbose: false, version: ""
        alias sudo become
        alias sudo= become=
        alias sudo_user become_user
        alias sudo_user= become_user=

        # The files that the settings name, by setting.
        def __files
          files = __record.values.slice(:playbook, :inventory_path, :config_file, :galaxy_role_file,
                                        :vault_password_file)
          files[:extra_vars] = __record[:extra_vars].delete_prefix("@") if __record[:extra_vars].is_a?(String)
          files.select { |_, path| path.is_a?(String) || path.is_a?(Pathname) }.transform_values(&:to_s)
        end

        def __watched_paths(root) = __read_files(root) { |path| __on_host(path, root) }

        private

        # The block finds a setting's path on the workstation.
        def __read_files(root, &on_host)
          files = __files.except(:vault_password_file).transform_values(&on_host)
          playbook = files[:playbook] or return []
          paths = [*files.values, yield("ansible.cfg"), *PlaybookFiles.new(playbook).to_a,
                   *__inventory_variables(files[:inventory_path], root)]
          __patterns(paths.compact, root)
        end

        def __open_to_references = %i[extra_vars host_vars groups]

        def __inventory_variables(inventory, _root) = PlaybookFiles.variables_beside(inventory)

        def __check(root)
          __fault(:playbook, "playbook is not set", 'For example: playbook: "site.yml"') unless playbook
          __check_playbook(root)
          __choose(:compatibility_mode, MODES)
          __expect(:extra_vars, Hash, String)
          __expect(:raw_arguments, Array, String)
          __expect(:host_vars, Hash)
          __check_groups if __expect(:groups, Hash)
          return unless inventory_path

          (%i[groups host_vars] & __record.names).each do |name|
            __notice(name, "#{name} has no effect beside inventory_path", "Move it into that inventory.")
          end
        end

        # No error, since an earlier step may write it.
        def __check_playbook(root)
          path = __files[:playbook]&.then { |name| __on_host(name, root) }
          return if !path || File.exist?(path)

          __notice(:playbook, "the playbook #{path.delete_prefix("#{root}/")} does not exist",
                   "Create it or correct the path, unless an earlier step provides it.")
        end

        def __choose(name, choices)
          return if choices.include?(public_send(name).to_s)

          __fault(name, "there is no #{name} #{public_send(name).inspect}",
                  "Use one of: #{choices.join(", ")}.")
        end

        def __check_groups
          return unless groups.is_a?(Hash)

          groups.keys.map(&:to_s).grep_v(GROUP_TITLE).each do |title|
            __fault(:groups, "#{title.inspect} cannot name a group",
                    "Leave out spaces, brackets and colons, but for a final :children or :vars.")
          end
        end
      end

      class Config < PlaybookConfig
        settings %i[raw_ssh_args],
                 ask_become_pass: false, ask_vault_pass: false, force_remote_user: true,
                 host_key_checking: false
        alias ask_sudo_pass ask_become_pass
        alias ask_sudo_pass= ask_become_pass=

        def __sharing = :one_run_for_all
        def __host_program = Vprov::Values.plain(__record[:playbook_command] || "ansible-playbook").to_s

        private

        def __title = "ansible"
        def __on_host(path, root) = File.expand_path(path, root)

        def __inventory_variables(inventory, root)
          return super if inventory

          chosen = ENV.fetch("VAGRANT_DOTFILE_PATH", nil)
          dotfolder = chosen ? File.expand_path(chosen, ENV.fetch("VAGRANT_CWD", nil)) : "#{root}/.vagrant"
          PublishedInventory.new(root, dotfolder).variables.values
        end

        def __check(root)
          super
          __expect(:raw_ssh_args, Array, String)
        end
      end
    end

    module AnsibleLocal
      class Config < Ansible::PlaybookConfig
        settings [], install: true, install_mode: :default, pip_args: "", pip_install_cmd: "",
                     provisioning_path: "/vagrant", tmp_path: "/tmp/vagrant-ansible"

        def __settings_by_name = %w[groups host_vars]

        # Only a machine with other folders than the usual one has the playbook read again.
        def __watched_on(entry, context)
          root = context.root
          shared = SharedFolders.new(entry, root)
          return [] if __files.values.all? { |path| shared.on_host(__in_guest(path)) == __on_host(path, root) }

          __read_files(root) { |path| shared.on_host(__in_guest(path)) }
        end

        private

        def __title = "ansible_local"

        # If it is below the usual shared folder.
        def __on_host(path, root)
          path = File.expand_path(__in_guest(path), "/")
          root + path.delete_prefix("/vagrant") if "#{path}/".start_with?("/vagrant/")
        end

        def __in_guest(path)
          folder = Vprov::Values.plain(__record[:provisioning_path] || "/vagrant").to_s
          path.start_with?("/") ? path : File.join("/", folder, path)
        end

        def __check(root)
          super
          __choose(:install_mode, %w[default pip pip_args_only])
          return unless install_mode.to_s == "default"

          (%i[pip_args pip_install_cmd] & __record.names).each do |name|
            __notice(name, "#{name} has no effect with the default install_mode", "Set install_mode = :pip.")
          end
        end
      end
    end
  end
end
