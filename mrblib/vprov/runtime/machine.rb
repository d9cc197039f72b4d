module Vprov
  module Runtime
    # The `machine` of plugins and triggers.
    class Machine
      State = Struct.new(:id, :short_description, :long_description)
      Box = Struct.new(:name, :version)

      attr_reader :name

      # With `seen`, an item of Environment.running, it answers from that and does not ask again.
      def initialize(name, seen = nil)
        @seen = seen
        @name = name.to_sym
        @entry = Runtime.entries[name.to_s]
      end

      # Whether it is the machine in which a cached stage runs, which the file does not define.
      def scratch? = @entry.nil? && @name == :"vprov-scratch"

      def env = Environment.new
      def ui = env.ui
      def communicate = Communicator.new(@name)
      def provider_name = @entry ? @entry.machine.provider : running&.provider&.to_sym
      def provider_config = @entry&.provider_config

      # A guest that shares the project may have put links on the way.
      def data_dir
        folder = env.local_data_path
        ["machines", @name.to_s, provider_name.to_s].each do |part|
          folder = folder.join(part)
          raise Vagrant::Errors::VagrantError, "#{folder} is a link. Remove it." if folder.symlink?
        end
        folder.tap(&:mkpath)
      end

      def id = ("#{Task.current.context.project_id}-#{@name}" unless state.id == :not_created)
      def box = config.vm.box && Box.new(config.vm.box, config.vm.box_version)
      def inspect = "#<machine #{@name}>"

      def config
        @config ||= Vagrant::Config::Root.merged([@entry&.config].compact).tap do |copy|
          [copy.vm, copy.ssh, *copy.__sections.values].uniq.each(&:finalize!)
        end
      end

      def state
        word = Task.running? ? Task.current.state_of(@name, provider_name) : "not_created"
        State.new(word.to_sym, word.tr("_", " "), "The machine is #{word.tr("_", " ")}.")
      end

      # Its cluster address, or nil unless it runs.
      def address = running&.address

      # A Requests::SshLogin, or nil unless it runs an SSH server.
      def ssh_login = running&.ssh

      def ssh_info
        login = ssh_login or return
        ssh = config.ssh
        { host: login.host, port: login.port, username: login.user, private_key_path: login.keys.dup,
          password: ssh.password, keys_only: ssh.keys_only,
          forward_agent: ssh.forward_agent, verify_host_key: ssh.verify_host_key }
          .merge({ proxy_command: ssh.proxy_command || login.proxy_command }.compact)
      end

      # The step's outputs so far, as $VPROV_OUT holds them for its commands.
      def outputs = Task.current.outputs

      def write_output(file, value)
        file = file.to_s
        raise ArgumentError, "#{file.inspect} is not a plain file name" if file.match?(%r{/|\0|\A\.{0,2}\z})

        Task.current.write_output(file, value.is_a?(String) ? value : JSON.generate(value))
      end

      # Restarts it, and returns once it is set up again.
      def reboot = communicate.task.reboot

      def action(name, *)
        return reboot if name.to_sym == :reload

        raise Vprov::Error.new("machine.action(:#{name}) is part of Vagrant's insides, which vprov lacks",
                               hint: "Use machine.communicate, or machine.reboot.")
      end

      private

      def running = @seen || Environment.running.find { |machine| machine.name == @name.to_s }
    end
  end
end
