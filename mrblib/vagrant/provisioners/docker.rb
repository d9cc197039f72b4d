module Vagrant
  module Provisioners
    module Containers
      class Config < Vagrant::Config::Section
        CALLS = %i[build_image post_install_provision run].freeze

        collections images: []

        CALLS.each { |name| define_method(name) { |*arguments| @__record.call(name, arguments) } }

        def pull_images(*names)
          self.images = images.to_a | names.flatten.map(&:to_s)
        end

        def __absorb(other) = __combining(other, %i[images]) { super(other) }
        def __unknown_names = super - CALLS
        def __known_names = super + CALLS + [:pull_images]
      end
    end
  end
end
