module Vagrant
  module Provisioners
    # A script that runs on the workstation.
    module Host
      class Config < Vagrant::Config::Section
        settings %i[inline path args inputs name md5 sha1 sha256 sha384 sha512],
                 env: {}, binary: false, keep_color: false, sensitive: false
      end
    end
  end
end
