module Vagrant
  module Plugins
    class NoSettings < Config::Section; end

    # `config.vm.provision :reload`
    class Reload < Plugin::V2::Provisioner
      def provision = machine.reboot
    end
  end
end
