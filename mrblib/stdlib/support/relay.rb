module Vprov
  # Carries what children print to the console, which masks it. Children of a file without secrets keep the
  # terminal.
  module Relay
    PIPE_SIZE = 1 << 16
    # What a pipe that is ready accepts without blocking.
    ATOMIC_WRITE = 4096

    @readers = {}

    class << self
      # Yields `redirections`, with a pipe in the console's place, to a block that returns the child's id.
      def around(redirections)
        return yield redirections unless Console.masks?

        reader, writer = IO.pipe
        piped = { 2 => 2 }.merge(redirections).transform_values { |to| to == 2 ? writer.fileno : to }
        pid = yield piped
        @readers[pid] = reader
        pid
      ensure
        writer&.close
        reader&.close unless pid
      end

      # As Native.poll. Half a line is shown once the child is silent, since it may be a question.
      def poll(readers, writers, seconds)
        own = @readers.to_h { |pid, reader| [reader.fileno, pid] }
        ready = Native.poll(readers + own.keys, writers, seconds)
        Console.show_settled if ready.empty? && !own.empty?
        own.slice(*ready).each_value { |pid| carry(pid) }
        ready - own.keys
      end

      # Writes some of `text`, from the byte `from`. A child may not read on until what it prints is taken.
      def write(descriptor, text, from)
        return Native.write(descriptor, text.byteslice(from, text.bytesize)) if @readers.empty?

        Deadline.poll([], [descriptor])
        Native.write(descriptor, text.byteslice(from, ATOMIC_WRITE))
      end

      # For a child that has ended. A server that it has left must not die of a closed pipe.
      def finish(pid)
        2.times { carry(pid) if @readers[pid] && !Native.poll([@readers[pid].fileno], [], 0.0).empty? }
        reader = @readers.delete(pid) or return
        Process.spawn("exec cat", in: reader, %i[out err] => IO::NULL, pgroup: true)
        reader.close
      end

      private

      def carry(pid)
        bytes = Native.read(@readers[pid].fileno, PIPE_SIZE)
        return @readers.delete(pid).close if bytes.nil? || bytes.empty?

        Console.write(bytes)
        Console.show_lines
      end
    end
  end
end
