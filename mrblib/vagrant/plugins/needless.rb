module Vagrant
  module Plugins
    # `config.vbguest`
    class Vbguest < Config::OpenSection
      def __amend(_row, context)
        context.notice("config.vbguest is not needed: vprov's guests use no VirtualBox additions", __record.where,
                       "It can stay for Vagrant.")
      end
    end

    # `config.cache`
    class Cachier < Config::OpenSection
      def __amend(_row, context)
        context.notice("config.cache is not needed: guests download their packages as usual", __record.where,
                       "It can stay for Vagrant.")
      end
    end
  end
end
