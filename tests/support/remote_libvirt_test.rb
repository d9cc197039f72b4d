# frozen_string_literal: true

require_relative "far_host"
require_relative "libvirt_test"

# Tests against the libvirtd of `scripts/lab --libvirt --remote`, which only an sshd leads to.
class RemoteLibvirtTest < LibvirtTest
  include FarHost

  def virsh(*words) = far("run", ["virsh", "-q", "-c", "qemu:///system", *words].shelljoin)

  def locks = far("run", "ls /tmp").lines.grep(/vprov-libvirt/)

  # What passes between the two computers while the block runs.
  def bytes_carried
    count = -> { File.read("/proc/net/dev")[/near:(.*)/, 1].split.values_at(0, 8).sum(&:to_i) }
    before = count.call
    yield
    count.call - before
  end

  def assert_nothing_left
    assert_empty domains + networks + volumes.grep_v(/\Avprov-box-/)
    eventually("the locks to go") { locks.empty? }
    eventually("the logins to end") { machine_processes.empty? }
  end
end
