# frozen_string_literal: true

require_relative "docker_test"

# Tests of a Vagrantfile that ships with vprov. They reach its guests through Docker, not through vprov.
class ExampleTest < DockerTest
  def use_example(name) = FileUtils.cp_r("#{ROOT}/examples/#{name}/.", dir)

  def edit(name, from, to)
    text = File.read(File.join(dir, name), encoding: "UTF-8")
    assert_includes text, from
    write(name, text.sub(from) { to })
  end

  def sync = vprov!("sync", "--yes")

  def inside_each(script, machines) = machines.map { |machine| inside(script, machine) }

  # Those of `machines` that answer `script` differently after the block.
  def changed(script, machines)
    before = machines.zip(inside_each(script, machines))
    yield
    before.reject { |machine, answer| inside(script, machine) == answer }.map(&:first)
  end

  def await(script, machine)
    eventually("`#{script}` on #{machine}") { inside("if #{script}; then echo yes; fi", machine) == "yes" }
  end
end
