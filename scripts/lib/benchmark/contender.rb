# frozen_string_literal: true

require "tmpdir"

VPROV = ENV.fetch("VPROV")

# A way of doing the work, with a folder of its own. A command that fails ends the benchmark.
class Contender
  def initialize
    @folder = Dir.mktmpdir("bench", Dir.home)
  end

  def time
    start = Process.clock_gettime(Process::CLOCK_MONOTONIC)
    yield
    Process.clock_gettime(Process::CLOCK_MONOTONIC) - start
  end

  # Runs a command, and returns the most threads and file descriptors that it was seen to have.
  def watch(*argv)
    peaks = { threads: 0, descriptors: 0 }
    process = Process.detach(start(argv))
    until process.join(0.02)
      counts = { threads: "task", descriptors: "fd" }.transform_values { |kind| Dir["/proc/#{process.pid}/#{kind}/*"].size }
      peaks.merge!(counts) { |_, *both| both.max }
    end
    check(argv, process.value)
    peaks
  end

  private

  def write(name, text) = File.write(File.join(@folder, name), text)
  def log = File.join(@folder, "log")
  def start(argv) = spawn(*argv, chdir: @folder, in: File::NULL, out: File::NULL, err: [log, "a"])
  def succeeds?(*argv) = Process.wait2(start(argv)).last.success?
  def run(*argv) = check(argv, Process.wait2(start(argv)).last)

  def check(argv, status)
    abort "`#{argv.join(' ')}` failed:\n#{File.readlines(log).last(20).join}" unless status.success?
  end
end

# vprov or Vagrant, on a Vagrantfile with those lines in its configure block.
class VagrantfileContender < Contender
  def initialize(program, provider, lines)
    super()
    @program = program
    @provider = provider
    write("Vagrantfile", "Vagrant.configure(\"2\") do |config|\n#{lines}\nend\n")
  end

  def call(*words) = run(@program, *words)
  def call_with_memory(*words) = run("/usr/bin/time", "--format=%M", "--output=kibibytes", @program, *words)
  def mebibytes = File.read(File.join(@folder, "kibibytes")).to_i / 1024.0

  def up = call_with_memory("up")
  def destroy = call("destroy", "--force")

  private

  def start(argv) = super([{ "VAGRANT_DEFAULT_PROVIDER" => @provider }, *argv])
end
