# The methods that the library adds to Ruby's own classes. Each loads its library when it is called.

ARGV = [] unless Object.const_defined?(:ARGV)
$$ = Vprov::Native.process_ids.first
$stdin = STDIN = IO.new(0, "r")
$stdout = STDOUT = IO.new(1, "w")
$stderr = STDERR = IO.new(2, "w")

module Kernel
  def puts(*values) = $stdout.puts(*values)
  def print(*values) = $stdout.print(*values)
  def putc(value) = $stdout.putc(value)
  def printf(*values) = values.first.is_a?(String) ? $stdout.printf(*values) : values.shift&.printf(*values)
  def p(*values) = values.each { |value| puts value.inspect }.then { values.size > 1 ? values : values.first }
  def pp(*values) = values.each { |value| PP.pp(value) }.then { values.size > 1 ? values : values.first }
  def gets(*arguments, chomp: false) = $stdin.gets(*arguments, chomp: chomp)

  def open(path, *arguments, **options, &block)
    return IO.popen(path[1..], *arguments, &block) if path.is_a?(String) && path.start_with?("|")

    File.open(path, *arguments, **options, &block)
  end

  def sleep(seconds = nil) = Vprov::Deadline.sleep(seconds)
  def system(*arguments) = Vprov::Command.new(arguments).run
  def spawn(*arguments) = Process.spawn(*arguments)
  def exec(*arguments) = Process.exec(*arguments)
  def `(command) = Vprov::Pipe.start([command]).then { |pipe| IO.closing(pipe, &:read) }

  def Pathname(path) = path.is_a?(Pathname) ? path : Pathname.new(path)
  def URI(text) = text.is_a?(URI::Generic) ? text : URI.parse(text)
  def JSON(value, options = nil) = JSON[value, options]

  %i[puts print putc printf p pp gets open sleep system spawn exec ` Pathname URI JSON].each do |name|
    module_function name
  end

  def pretty_inspect = PP.pp(self, "")
end

class Object
  def to_json(options = nil, *) = JSON::State.from(options).text_of(self)
  def to_yaml(options = {}) = YAML.dump(self, options)
end

class String
  def shellescape = Shellwords.escape(self)
  def shellsplit = Shellwords.split(self)
end

class Array
  def shelljoin = Shellwords.join(self)
end

module Enumerable
  def to_set(&block) = Set.new(self, &block)
end
