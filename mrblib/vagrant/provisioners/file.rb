module Vagrant
  module Provisioners
    module Upload
      class Config < Vagrant::Config::Section
        settings %i[source destination]
      end
    end
  end
end
