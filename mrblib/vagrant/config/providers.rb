module Vagrant
  module Config
    # The first argument of a provider block. The provider's module checks the names and values; these classes
    # know only what a file can read back or ask for with `respond_to?`, and how blocks add up.
    module Providers
      # A provider of which Vagrant's language says nothing special.
      class Generic < OpenSection
        # Whether Vagrant provisions its machines side by side.
        def self.parallel? = false

        # The setting that holds the variables of the machine's main process.
        def self.environment_setting = nil

        # The calls whose first argument starts with another machine's name on the engine.
        def __links = []
      end

      class Docker < Generic
        SOURCES = %i[image build_dir git_repo].freeze

        settings SOURCES + %i[auth_server dockerfile email has_ssh name password privileged pull
                              remains_running stop_timeout systemd username]
        collections build_args: [], cmd: [], compose_configuration: {}, create_args: [], env: {}, expose: [],
                    ports: [], volumes: []

        def self.parallel? = true
        def self.environment_setting = "env"
        def __links = __settings.calls.select { |call| call.name == :link }

        def __absorb(other)
          named = SOURCES.select { |source| other.__settings.values.key?(source) }
          SOURCES.each { |source| @__record.values.delete(source) } if named.size == 1
          __combining(other, %i[env expose]) { super(other) }
        end
      end

      class Kubernetes < Generic
        settings %i[context cpus image memory namespace storage storage_class systemd wait_for_nodes]
        collections node_selector: {}

        def self.parallel? = true
      end

      class Libvirt < Generic
        # A later block adds to these calls, and replaces any other.
        ADDITIVE = %i[clock_timer disk_driver input memtune qemuenv serial storage].freeze

        settings %i[autostart cpu_mode cpu_model cpus default_prefix description disk_bus driver graphics_type
                    keymap loader machine_arch machine_type machine_virtual_size management_network_address
                    management_network_name memory nested nic_model_type nvram qemu_use_session
                    storage_pool_name title uri video_type video_vram]
        collections features: [], boot_order: [], disks: [], cdroms: []

        def self.parallel? = true

        %i[channel disk_driver input memorybacking random serial smartcard storage usb_controller
           watchdog].each do |device|
          define_method(device) { |*arguments| @__record.call(device, arguments) }
        end

        def __absorb(other)
          replaced = other.__settings.calls.map(&:name) - ADDITIVE
          @__record.calls.reject! { |call| replaced.include?(call.name) }
          super
        end
      end

      class VirtualBox < Generic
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

      CLASSES = { docker: Docker, kubernetes: Kubernetes, libvirt: Libvirt, virtualbox: VirtualBox }.freeze

      # A file that names no provider means VirtualBox, and the provider that boots its boxes stands in.
      VAGRANT_DEFAULT = :virtualbox
      STAND_IN = :libvirt
      # These do when they are asked for.
      ALL_STAND_INS = [STAND_IN, :docker, :kubernetes].freeze
      # One that runs another's images stands in for that other, in a file that has a block for it.
      BORROWS_FROM = { kubernetes: :docker }.freeze

      def self.called(name) = name && Vprov::Host.provider_called(name.to_s).to_sym
      def self.class_for(name) = CLASSES.fetch(called(name), Generic)
    end
  end
end
