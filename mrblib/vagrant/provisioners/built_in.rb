module Vagrant
  module Provisioners
    # The types that come with vprov register as any plugin's do. A type's file is loaded on first use.
    class BuiltIn < Plugin::V2::Plugin
      {
        shell: %w[shell Shell], wait: %w[shell Wait], file: %w[file Upload], host: %w[host Host],
        ansible: %w[ansible Ansible], ansible_local: %w[ansible AnsibleLocal],
        puppet: %w[puppet Puppet], docker: %w[docker Containers]
      }.each do |type, (file, namespace)|
        config(type, :provisioner) do
          require "vagrant/provisioners/#{file}"
          Provisioners.const_get(namespace).const_get(:Config)
        end
      end

      {
        ansible: %w[ansible/provisioner Ansible], ansible_local: %w[ansible/local_provisioner AnsibleLocal],
        puppet: %w[puppet/provisioner Puppet], docker: %w[docker/provisioner Containers]
      }.each do |type, (file, namespace)|
        provisioner(type) do
          require "vagrant/provisioners/#{file}"
          Provisioners.const_get(namespace).const_get(:Provisioner)
        end
      end
    end
  end
end
