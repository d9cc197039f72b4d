# frozen_string_literal: true

require "fileutils"
require "json"
require "minitest/autorun"
require "open3"
require "tmpdir"

# Tests that use the built program as a person would, each in a project folder of its own.
class ProjectTest < Minitest::Test
  ROOT = File.expand_path("../..", __dir__)
  VPROV = ENV.fetch("VPROV", File.join(ROOT, "build/vprov"))

  Result = Struct.new(:out, :err, :status) do
    def text = out + err
  end

  attr_reader :dir, :env

  def setup
    @scratch = File.realpath(Dir.mktmpdir("vprov-test"))
    @dir = FileUtils.mkdir_p(File.join(@scratch, "project")).first
    @env = { "XDG_STATE_HOME" => "#{@scratch}/state", "XDG_DATA_HOME" => "#{@scratch}/data" }
  end

  def teardown
    FileUtils.rm_rf(@scratch)
  end

  def write(name, text)
    path = File.expand_path(name, dir)
    FileUtils.mkdir_p(File.dirname(path))
    File.binwrite(path, text)
    path
  end

  # `body` starts on line 2, inside the configure block.
  def vagrantfile(body)
    write("Vagrantfile", "Vagrant.configure(\"2\") do |config|\n#{body}\nend\n")
  end

  def run_program(*argv, input: "", chdir: dir, env: {})
    out, err, status = Open3.capture3(self.env.merge(env), *argv, stdin_data: input, chdir: chdir)
    Result.new(out.force_encoding("UTF-8"), err.force_encoding("UTF-8"), status.exitstatus)
  end

  def vprov(*words, **options) = run_program(VPROV, *words, **options)

  def vprov!(*words, **options)
    vprov(*words, **options).tap { |result| assert_equal 0, result.status, result.text }
  end

  def eventually(what)
    200.times do
      return if yield

      sleep 0.1
    end
    flunk "waited in vain for #{what}"
  end

  def alive?(pid) = run_program("ps", "-o", "stat=", "-p", pid.to_s).out.match?(/^[^Z]/)

  # Asserts status 1 and a message with each of `parts`, strings or patterns.
  def assert_refused(result, *parts)
    assert_equal 1, result.status, result.text
    parts.each { |part| assert_match part, result.text }
  end
end
