module Vagrant
  module Provisioners
    # What `ansible` and `ansible_local` have in common.
    class PlaybookConfig < Config::Section
      settings %i[become_user config_file extra_vars galaxy_command galaxy_role_file galaxy_roles_path
                  inventory_path limit playbook raw_arguments skip_tags start_at_task tags
                  vault_password_file],
               become: false, compatibility_mode: "auto", groups: {}, host_vars: {},
               playbook_command: "ansible-playbook", verbose: false, version: ""
      alias sudo= become=
      alias sudo_user= become_user=
    end

    module Ansible
      class Config < PlaybookConfig
        settings %i[raw_ssh_args],
                 ask_become_pass: false, ask_vault_pass: false, force_remote_user: true,
                 host_key_checking: false
        alias ask_sudo_pass= ask_become_pass=
      end
    end

    module AnsibleLocal
      class Config < PlaybookConfig
        settings [], install: true, install_mode: :default, pip_args: "", pip_install_cmd: "",
                     provisioning_path: "/vagrant", tmp_path: "/tmp/vagrant-ansible"
      end
    end
  end
end
