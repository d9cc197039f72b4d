module Open3
  extend self

  # The child's streams that lead to each pipe after the one for its input.
  { "3" => %i[out err], "2" => %i[out], "2e" => [%i[out err]] }.each do |suffix, outputs|
    define_method("popen#{suffix}") do |*arguments, &block|
      Session.new(Vprov::Command.new(arguments), outputs).hand_to(block)
    end

    define_method("capture#{suffix}") do |*arguments|
      command = Vprov::Command.new(arguments)
      input = command.options.delete(:stdin_data)
      command.options.delete(:binmode)
      Session.new(command, outputs).capture(input.respond_to?(:read) ? input.read : input.to_s)
    end
  end

  # A child with pipes to its input and outputs.
  class Session
    def initialize(command, outputs)
      childs_input, @input = IO.pipe
      @readers, writers = outputs.map { IO.pipe }.transpose
      @waiter = Process::Waiter.new(command.start({ in: childs_input }.merge(outputs.zip(writers).to_h)))
    ensure
      [childs_input, *writers].each(&:close)
      close unless @waiter
    end

    def hand_to(block)
      return [@input, *@readers, @waiter] unless block

      begin
        block.call(@input, *@readers, @waiter)
      ensure
        close
        @waiter.join
      end
    end

    def capture(input)
      texts = @readers.map { "" }
      until @input.closed? && @readers.all?(&:closed?)
        readable, writable = IO.select(@readers.reject(&:closed?), [@input].reject(&:closed?))
        input = feed(input) unless writable.empty?
        readable.each { |io| io.eof? ? io.close : texts[@readers.index(io)] << io.readpartial(IO::CHUNK) }
      end
      [*texts, @waiter.value]
    ensure
      Vprov::Command.abandon(@waiter.pid) unless @readers.all?(&:closed?)
      close
    end

    private

    def close = [@input, *@readers].each(&:close)

    # Returns what is left to send.
    def feed(input)
      return @input.close if input.empty?

      input.byteslice(@input.write(input.byteslice(0, Vprov::Relay::ATOMIC_WRITE)), input.bytesize)
    rescue Errno::EPIPE
      @input.close
    end
  end
end
