module Vagrant
  module Provisioners
    module Puppet
      class Config < Vagrant::Config::Section
        settings %i[binary_path environment environment_path environment_variables hiera_config_path
                    manifest_file manifests_path module_path nfs structured_facts synced_folder_args
                    synced_folder_type working_directory],
                 temp_dir: "/tmp/vagrant-puppet"
        collections facter: {}, options: []

        def __absorb(other) = __combining(other, %i[facter]) { super(other) }
      end
    end
  end
end
