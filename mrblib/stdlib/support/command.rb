module Vprov
  # The arguments of Kernel#spawn and its relatives: an environment, a command line or words, and options.
  class Command
    SHELL = "/bin/sh".freeze
    SHELL_CHARACTERS = "*?{}[]<>()~&|\\$;'`\"\n#".chars.freeze
    SHELL_WORDS = %w[! . : break case continue do done elif else esac eval exec exit export fi for if in
                     readonly return set shift then times trap unset until while].freeze
    STANDARD = { in: 0, out: 1, err: 2 }.freeze
    SETTINGS = %i[chdir close_others exception pgroup unsetenv_others].freeze
    NOT_FOUND = 127 << 8

    attr_reader :options

    def initialize(arguments)
      @words = arguments.dup
      @options = @words.last.is_a?(Hash) ? @words.pop.dup : {}
      @variables = @words.first.respond_to?(:to_hash) ? @words.shift.to_hash : {}
      raise ArgumentError, "wrong number of arguments (given 0, expected 1+)" if @words.empty?
    end

    # Kernel#system.
    def run
      pid = start
    rescue SystemCallError
      raise if options[:exception]
    else
      status = Command.finish(pid)
      raise "Command failed with #{status.ending}: #{@words.first}" if options[:exception] && !status.success?

      status.success? || false
    end

    # `defaults` are redirections that the options may replace. Returns the child's id. One that is
    # `detached` may never be waited for, and so writes to the console itself.
    def start(defaults = {}, detached = false)
      @opened = []
      program, argv = program_and_argv
      variables = NestedVagrant.guard(environment)
      launcher = ->(table) { launch(locate(program, variables["PATH"]), argv, variables, table.to_a) }
      detached ? launcher.call(redirections(defaults)) : Relay.around(redirections(defaults), &launcher)
    rescue SystemCallError
      $? = Process::Status.new(0, NOT_FOUND)
      raise
    ensure
      @opened.each(&:close)
    end

    # Waits for a child, and does not leave it behind when time runs out.
    def self.finish(pid)
      Process.wait2(pid).last
    ensure
      abandon(pid) unless $?&.pid == pid
    end

    def self.which(program, search_path)
      candidates = search_path.split(":").map { |entry| File.absolute_path(program, entry) }
      candidates.find { |path| File.file?(path) && File.executable?(path) }
    end

    def self.abandon(pid)
      Process.kill(:TERM, pid)
    rescue Errno::ESRCH
      nil
    end

    private

    def launch(program, argv, variables, descriptors)
      Console.show_all
      entries = variables.map { |pair| pair.join("=") }
      Native.spawn(program, argv, entries, descriptors, folder, options[:pgroup])
    rescue Errno::ENOEXEC
      launch(SHELL, ["sh", program, *argv.drop(1)], variables, descriptors)
    end

    def folder = File.path(options[:chdir] || ".")

    def environment
      given = @variables.to_h { |name, value| [Coerce.string(name), value && Coerce.string(value)] }
      (options[:unsetenv_others] ? {} : ENV.to_hash).merge(given).compact
    end

    def program_and_argv
      first, *rest = @words
      return program_and_argv_of(first) if rest.empty? && first.is_a?(String)

      program, name = first.is_a?(Array) ? first : [first, first]
      [NestedVagrant.by_name(File.path(program)), [File.path(name), *rest.map { |word| Coerce.string(word) }]]
    end

    # Only a line that needs a shell gets one, and so a missing program raises as it does in Ruby.
    def program_and_argv_of(line)
      line = NestedVagrant.by_name(line)
      words = line.split
      raise Errno::ENOENT, line if words.empty?

      needs_shell = SHELL_WORDS.include?(words.first) || words.first.include?("=") ||
                    SHELL_CHARACTERS.any? { |character| line.include?(character) }
      needs_shell ? [SHELL, ["sh", "-c", line]] : [words.first, words]
    end

    def locate(program, search_path)
      program.include?("/") ? program : Command.which(program, search_path) || raise(Errno::ENOENT, program)
    end

    def redirections(defaults)
      table = { 1 => Console.descriptor(1) }
      copies = []
      defaults.merge(options.except(*SETTINGS)).each do |key, value|
        targets = (key.is_a?(Array) ? key : [key]).map { |target| number_of(target) }
        next copies << [targets, number_of(value.last)] if value.is_a?(Array) && value.first == :child

        source = source_of(value, targets.first)
        targets.each { |target| table[target] = source }
      end
      copies.each { |targets, other| targets.each { |target| table[target] = table.fetch(other, other) } }
      table
    end

    def number_of(stream)
      return stream.to_i unless stream.is_a?(Symbol)

      STANDARD.fetch(stream) { raise ArgumentError, "vprov has no option #{stream}: for a program" }
    end

    def source_of(value, target)
      return if value == :close
      return Console.descriptor(number_of(value)) if [Symbol, Integer, IO].any? { |kind| value.is_a?(kind) }

      path, mode, permissions = value.is_a?(Array) ? value : [value]
      @opened << File.open(path, mode || (target.zero? ? "r" : "w"), permissions || 0o644)
      @opened.last.fileno
    end
  end
end
