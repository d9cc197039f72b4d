class IO
  include Vprov::Stream

  SEEK_SET = 0
  SEEK_CUR = 1
  SEEK_END = 2
  NULL = "/dev/null".freeze

  class << self
    def open(*arguments, **options, &block) = closing(new(*arguments, **options), &block)
    def for_fd(descriptor, mode = "r") = new(descriptor, mode)

    # Gives `stream` to the block and closes it afterwards. Without a block it stays open.
    def closing(stream)
      return stream unless block_given?

      begin
        yield stream
      ensure
        stream.close
      end
    end

    def read(path, length = nil, offset = nil, **options)
      File.open(path, **options) do |file|
        file.seek(offset) if offset
        text = file.read(length)
        length ? text : Vprov::Text.remember(text, file.path)
      end
    end

    def binread(path, length = nil, offset = nil) = read(path, length, offset, mode: "rb")

    def write(path, text, offset = nil, **options)
      File.open(path, **{ mode: offset ? File::WRONLY | File::CREAT : "w" }.merge(options)) do |file|
        file.seek(offset) if offset
        file.write(text)
      end
    end
    alias binwrite write

    def readlines(path, *arguments, chomp: false, **options)
      File.open(path, **options) { |file| file.readlines(*arguments, chomp: chomp) }
    end

    def foreach(path, *arguments, **options, &block)
      lines = readlines(path, *arguments, **options).each(&block)
      block ? nil : lines
    end

    def copy_stream(source, target)
      return File.open(source) { |file| copy_stream(file, target) } unless source.respond_to?(:readpartial)
      return File.open(target, "w") { |file| copy_stream(source, file) } unless target.respond_to?(:flush)

      total = 0
      total += target.write(source.readpartial(Vprov::Stream::CHUNK)) until source.eof?
      total
    end

    def pipe
      ends = Vprov::Native.pipe.zip(%w[r w]).map { |descriptor, mode| new(descriptor, mode) }
      block_given? ? closing(ends.first) { closing(ends.last) { yield(*ends) } } : ends
    end

    def console
      @console ||= File.open("/dev/tty", "r+")
    rescue SystemCallError
      nil
    end

    def popen(*arguments, &block) = closing(Vprov::Pipe.start(arguments), &block)

    def select(readers, writers = nil, _errors = nil, timeout = nil)
      buffered = Array(readers).select(&:buffered?)
      return [buffered, [], []] unless buffered.empty?

      Vprov::Console.show_all if Array(readers).include?(STDIN)
      groups = [Array(readers), Array(writers)]
      ready = Vprov::Deadline.poll(*groups.map { |group| group.map(&:descriptor) }, timeout)
      groups.map { |group| group.select { |io| ready.include?(io.descriptor) } } << [] unless ready.empty?
    end
  end

  def initialize(descriptor, mode = "r", **)
    @fileno = descriptor
    @readable = mode.start_with?("r") || mode.include?("+")
    @writable = !mode.start_with?("r") || mode.include?("+")
  end

  def fileno = @fileno || raise(IOError, "closed stream")
  alias to_i fileno

  # Unlike fileno, this follows standard output to where it really goes.
  def descriptor = Vprov::Console.descriptor(fileno)
  def buffered? = !buffer.empty?
  def to_io = self
  def tty? = Vprov::Native.terminal?(descriptor)
  alias isatty tty?
  def fsync = 0.tap { Vprov::Native.fsync(descriptor) }
  def stat = File::Stat.new(self)
  def wait_readable(timeout = nil) = IO.select([self], nil, nil, timeout) && self
  def closed? = @fileno.nil?
  def inspect = "#<#{self.class}:#{closed? ? "(closed)" : "fd #{fileno}"}>"

  # vprov still needs the three standard descriptors.
  def close
    Vprov::Native.close(@fileno) if @fileno && @fileno > 2
    @fileno = nil
  end

  def noecho(&block) = with_terminal(:noecho, &block)
  def raw(&block) = with_terminal(:raw, &block)

  def echo=(wanted)
    Vprov::Native.restore_terminal(descriptor, @echoing) if wanted && @echoing
    @echoing = wanted ? nil : @echoing || Vprov::Native.disable_echo(descriptor, false)
  end

  def getch = raw(&:getc)

  def getpass(prompt = nil)
    $stderr.print(prompt)
    noecho(&:gets)&.chomp.tap { $stderr.print("\n") }
  end

  def winsize = Vprov::Native.terminal_size(descriptor)

  private

  def seekable? = is_a?(File)
  def raw_seek(offset, whence) = Vprov::Native.seek(descriptor, offset, whence)

  def raw_read(length)
    Vprov::Console.show_all if fileno.zero? || tty?
    wait = -> { Vprov::Deadline.poll([descriptor], []) }
    tty? ? Vprov.without_time_limit(&wait) : wait.call
    Vprov::Native.read(descriptor, length)
  end

  def raw_write(text)
    return Vprov::Console.write(text) if Vprov::Console.takes?(fileno)

    sent = 0
    sent += Vprov::Relay.write(descriptor, text, sent) while sent < text.bytesize
    sent
  end

  def with_terminal(mode)
    saved = Vprov::Native.disable_echo(descriptor, mode == :raw)
    yield self
  ensure
    Vprov::Native.restore_terminal(descriptor, saved) if saved
  end
end

class IOError < StandardError; end
class EOFError < IOError; end
