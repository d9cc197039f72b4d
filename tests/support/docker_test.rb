# frozen_string_literal: true

require "socket"
require_relative "project_test"

# Tests beside a real Docker engine. They run in `scripts/lab`.
class DockerTest < ProjectTest
  def setup
    super
    assert ENV.key?("IN_LAB"), "Run this test through scripts/lab."
  end

  def teardown
    vprov("destroy", "-f", "--no-sync") if project_id
    super
  end

  # A Vagrantfile whose provider block, with `docker` as its argument, holds `settings` from line 4 on.
  def docker_vagrantfile(settings = "", body = "", image: "lab/busybox")
    vagrantfile(<<~RUBY)
      config.vm.provider "docker" do |docker|
        docker.image = #{image.inspect}
        #{settings}
      end
      #{body}
    RUBY
  end

  def docker(*words, **options)
    result = run_program("docker", *words, **options)
    assert_equal 0, result.status, result.text
    result.out.chomp
  end

  def project_id(folder = dir)
    file = File.join(folder, ".vagrant/vprov/id")
    File.read(file).strip if File.exist?(file)
  end

  # The ids of a project's containers, networks, volumes or images.
  def owned(kind, *filters, project: project_id)
    labels = ["vprov.project=#{project}", *filters].flat_map { |label| ["--filter", "label=#{label}"] }
    docker(kind, "ls", "--quiet", *("--all" if kind == "container"), *labels).split
  end

  def container(machine = "default", project: project_id)
    ids = owned("container", "vprov.machine=#{machine}", project: project)
    assert_equal 1, ids.size, "the containers of #{machine}"
    ids.first
  end

  def details(machine = "default") = JSON.parse(docker("inspect", container(machine))).first

  # Asks the engine, not vprov, what a script prints in a machine.
  def inside(script, machine = "default") = docker("exec", container(machine), "sh", "-c", script)

  def assert_nothing_left(project = project_id)
    %w[container network volume image].each { |kind| assert_empty owned(kind, project: project), "#{kind}s" }
  end

  # Yields a second project folder of the same name, with a copy of the Vagrantfile.
  def with_twin
    twin = File.dirname(write("../elsewhere/project/Vagrantfile", File.read("#{dir}/Vagrantfile")))
    yield twin
  ensure
    vprov("destroy", "-f", chdir: twin)
  end
end
