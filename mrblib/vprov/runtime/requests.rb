module Vprov
  module Runtime
    # What a Task can have its worker do: a method for each type in src/steps/types/ruby_requests.h.
    # Those that take a block give it :stdout or :stderr and each piece of output, and return an exit status.
    module Requests
      RunningMachine = Struct.new(:name, :provider, :address, :ssh, keyword_init: true)
      # `options` holds pairs of a keyword of ssh_config(5) and its value, quoted as ssh reads it.
      # `proxy_command` is the way through a remote engine's host.
      SshLogin = Struct.new(:host, :port, :user, :keys, :options, :proxy_command, keyword_init: true)

      # In the guest, with the step's variables.
      def run_command(command, root:, &output) = ask(:run_command, command: command, root: root, &output)

      # In the guest, as a shell step with these options.
      def run_script(options, &output) = ask(:run_script, options: Values.plain(options), &output)

      # On the workstation, without a shell.
      def run_program(argv, env: {}, folder: Runtime.root, input: "", &output)
        ask(:run_program, argv: argv.map(&:to_s), env: env.to_h { |name, value| [name.to_s, value.to_s] },
                          folder: folder.to_s, input: input, &output)
      end

      def upload(from, to) = ask(:upload, from: from, to: to)
      def download(from, to) = ask(:download, from: from, to: to)
      def reconnect = ask(:reconnect)
      def boot = ask(:boot)
      def reboot = ask(:reboot)
      def pause(seconds) = ask(:pause, seconds: seconds)

      def outputs = ask(:get_outputs)
      def write_output(name, content) = ask(:write_output, name: name, content: content)

      # Vagrant's word for it.
      def state_of(machine, provider) = ask(:get_state, machine: machine.to_s, provider: provider.to_s)

      def running_machines
        ask(:list_running).map do |row|
          machine = RunningMachine.new(**row.transform_keys(&:to_sym))
          machine.ssh &&= SshLogin.new(**machine.ssh.transform_keys(&:to_sym))
          machine
        end
      end

      # A file on the workstation, as a shell step would run it.
      def read_script(path) = ask(:read_script, path: path)

      # A folder on the workstation that only the user can read, and that goes with the task.
      def private_folder = ask(:private_folder)
    end
  end
end
