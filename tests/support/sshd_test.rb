# frozen_string_literal: true

require_relative "docker_test"

# Tests of a container that is reached through its sshd.
class SshdTest < DockerTest
  # `prepare` runs as root in the container, before sshd starts.
  def sshd_vagrantfile(body = "", prepare: "true")
    command = ["sh", "-c", "#{prepare}\nexec /usr/sbin/sshd -D"]
    docker_vagrantfile("docker.has_ssh = true; docker.cmd = #{command.inspect}", body, image: "lab/debian")
  end

  def over_ssh(command, **options) = vprov!("ssh", "-c", command, **options).out.chomp
end
