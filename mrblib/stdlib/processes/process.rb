module Signal
  def self.list = Vprov::Native.signal_names.to_h
  def self.signame(number) = list.key(number)
end

module Process
  IDS = %i[pid ppid uid euid gid egid].freeze
  WNOHANG = 1
  CLOCK_REALTIME = 0
  CLOCK_MONOTONIC = 1
  CLOCK_UNITS = { second: 1_000_000_000, millisecond: 1_000_000, microsecond: 1000, nanosecond: 1 }.freeze

  class Status
    attr_reader :pid, :to_i

    def initialize(pid, status)
      @pid = pid
      @to_i = status
    end

    def termsig = (to_i & 0x7f).nonzero?
    def signaled? = !termsig.nil?
    def exited? = !signaled?
    def exitstatus = exited? ? to_i >> 8 : nil
    def success? = exitstatus&.zero?
    def ==(other) = other.respond_to?(:to_i) && !other.nil? && to_i == other.to_i
    def >>(other) = to_i >> other
    def &(other) = to_i & other
    def ending = exited? ? "exit #{exitstatus}" : "SIG#{Signal.signame(termsig)} (signal #{termsig})"
    def to_s = "pid #{pid} #{ending}"
    def inspect = "#<Process::Status: #{self}>"
  end

  # Stands for the thread that Ruby starts to wait for a child.
  class Waiter
    attr_reader :pid

    def initialize(pid)
      @pid = pid
    end

    def value = @value ||= Vprov::Command.finish(pid)
    def join = tap { value }
    def alive? = (@value ||= Process.wait2(pid, WNOHANG)&.last).nil?
    def [](key) = key == :pid ? pid : nil
  end

  module UID
    def self.eid = Process.euid
    def self.rid = Process.uid
  end

  module GID
    def self.eid = Process.egid
    def self.rid = Process.gid
  end

  class << self
    IDS.each_with_index { |name, index| define_method(name) { Vprov::Native.process_ids[index] } }

    def groups = Vprov::Native.process_groups
    def last_status = $?
    def spawn(*arguments) = Vprov::Command.new(arguments).start({}, true)
    def detach(pid) = Waiter.new(pid)
    def exit(*arguments) = Kernel.exit(*arguments)
    def abort(*arguments) = Kernel.abort(*arguments)

    # vprov has to tidy up, so the program runs as a child and its status becomes the exit status.
    def exec(*arguments)
      status = Vprov.without_time_limit { Vprov::Command.finish(spawn(*arguments)) }
      raise SystemExit.new(status.exitstatus || (128 + status.termsig), "exit")
    end

    def wait2(pid = -1, flags = 0)
      ended = (flags & WNOHANG).zero? ? Vprov::Deadline.reap(pid) : Vprov::Native.reap(pid)
      Vprov::Relay.finish(ended.first) if ended
      status = $? = ended && Status.new(*ended)
      Vprov::NestedVagrant.review
      status && [status.pid, status]
    end
    alias waitpid2 wait2

    def wait(pid = -1, flags = 0) = wait2(pid, flags)&.first
    alias waitpid wait

    def kill(signal, *pids)
      number = signal.is_a?(Integer) ? signal : Signal.list[signal.to_s.delete_prefix("SIG")]
      raise ArgumentError, "unsupported signal '#{signal}'" unless number

      pids.each { |pid| Vprov::Native.kill(pid, number) }.size
    end

    def clock_gettime(clock, unit = :float_second)
      seconds, nanoseconds = Vprov::Native.clock(clock == CLOCK_MONOTONIC)
      divisor = CLOCK_UNITS.fetch(unit.to_s.delete_prefix("float_").to_sym)
      divisor = divisor.to_f if unit.to_s.start_with?("float_")
      ((seconds * CLOCK_UNITS[:second]) + nanoseconds) / divisor
    end
  end
end
