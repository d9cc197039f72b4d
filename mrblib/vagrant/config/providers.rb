module Vagrant
  module Config
    # The first argument of a provider block. The provider's module checks the names and values; these classes
    # know only what a file can read back, and how blocks add up.
    module Providers
      class Docker < OpenSection
        SOURCES = %i[image build_dir git_repo].freeze

        settings SOURCES + %i[name]
        collections build_args: [], cmd: [], compose_configuration: {}, create_args: [], env: {}, expose: [],
                    ports: [], volumes: []

        def __absorb(other)
          named = SOURCES.select { |source| other.__settings.values.key?(source) }
          SOURCES.each { |source| @__record.values.delete(source) } if named.size == 1
          __combining(other, %i[env expose]) { super(other) }
        end
      end

      class Libvirt < OpenSection
        # A later block adds to these calls, and replaces any other.
        ADDITIVE = %i[clock_timer disk_driver input memtune qemuenv serial storage].freeze

        settings %i[memory cpus driver default_prefix title description]
        collections features: [], boot_order: [], disks: [], cdroms: []

        %i[channel input random serial smartcard usb_controller watchdog].each do |device|
          define_method(device) { |*arguments| @__record.call(device, arguments) }
        end

        def __absorb(other)
          replaced = other.__settings.calls.map(&:name) - ADDITIVE
          @__record.calls.reject! { |call| replaced.include?(call.name) }
          super
        end
      end

      class VirtualBox < OpenSection
        SIZES = { "--memory" => :memory, "--cpus" => :cpus }.freeze

        settings %i[name memory cpus gui linked_clone]

        def cpus=(count)
          @__record.set(:cpus, count.to_i)
        end

        # `memory=` and `cpus=` are short for `modifyvm`, so the values always hold whichever came last.
        def customize(*arguments)
          command = arguments.last
          if command.is_a?(Array) && command.first.to_s == "modifyvm"
            command.flatten.each_cons(2) { |flag, value| @__record.set(SIZES[flag], value) if SIZES[flag] }
          end
          @__record.call(:customize, arguments)
        end

        def customizations
          calls = @__record.calls.select { |call| call.name == :customize }
          calls.map { |call| ["pre-boot", *call.arguments].last(2) }
        end
      end

      CLASSES = { docker: Docker, libvirt: Libvirt, virtualbox: VirtualBox }.freeze

      def self.blank(name) = CLASSES.fetch(name, OpenSection).new
    end
  end
end
