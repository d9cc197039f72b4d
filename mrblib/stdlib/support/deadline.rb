module Vprov
  # Every wait of the library. Each ends with the Vagrantfile's time limit, or an enclosing Timeout.timeout.
  module Deadline
    Limit = Struct.new(:time, :expire)

    # Seconds between two looks at the limits.
    LONGEST_POLL = 0.1
    REAPING_INTERVAL = 0.01

    @limits = []

    class << self
      def within(seconds, expire)
        @limits.push(Limit.new(now + seconds, expire))
        yield.tap { check }
      ensure
        @limits.pop
      end

      # Runs the block with limits of its own, and with `pause` in place of a sleep that would hold up all.
      def apart(limits, pause)
        outer = [@limits, @pause]
        @limits = limits
        @pause = pause
        yield
      ensure
        @limits, @pause = outer
      end

      def remaining = [Native.seconds_left, *@limits.map { |limit| limit.time - now }].min

      def check
        Native.check_time
        @limits.find { |limit| limit.time <= now }&.expire&.call
      end

      # The descriptors that became ready within `seconds`. Nil is for ever.
      def poll(readers, writers, seconds = nil)
        ends = now + (seconds || Float::INFINITY)
        loop do
          ready = Relay.poll(readers, writers, [[ends - now, remaining, LONGEST_POLL].min, 0].max.to_f)
          check
          return ready if !ready.empty? || now >= ends
        end
      end

      def sleep(seconds)
        raise TypeError, "#{seconds.inspect} is not a time interval" if seconds && !seconds.is_a?(Numeric)
        raise ArgumentError, "time interval must not be negative" if seconds&.negative?

        Console.show_lines
        @pause ? @pause.call([seconds || 1e9, remaining].min.to_f) : poll([], [], seconds)
        check
        seconds.round
      end

      # The id and the status of the child, once it has ended.
      def reap(pid)
        until (result = Native.reap(pid))
          next sleep(REAPING_INTERVAL) unless pid.positive?

          IO.open(Native.exit_descriptor(pid), &:wait_readable)
        end
        result
      end

      def now = Native.clock(true).then { |seconds, nanoseconds| seconds + (nanoseconds / 1e9) }
    end
  end
end
