# frozen_string_literal: true

require_relative "../support/conformance"
require_relative "../support/docker_test"

class DockerConformanceTest < DockerTest
  include Conformance

  def provider_name = "docker"
  def provider_lines = 'config.vm.provider("docker") { |docker| docker.image = "lab/debian" }'
  def stopped_word = "stopped"
end
