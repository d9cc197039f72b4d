# frozen_string_literal: true

require_relative "../support/example_test"

class RegisterExampleTest < ExampleTest
  NODES = %w[node-1 node-2 node-3].freeze

  # No node gets past this until all three have reached it.
  MEET = <<~'SH'
    touch "/vagrant/arrived-$VPROV_MACHINE"
    timeout 60 sh -c 'until [ "$(ls /vagrant/arrived-* | wc -l)" = 3 ]; do sleep 0.1; done' || exit 1
  SH

  def setup
    super
    use_example "register"
  end

  def test_nodes_register_side_by_side_and_deregister_when_destroyed
    edit "bootstrap.sh", "address=", "#{MEET}address="
    vprov!("up")
    assert_equal NODES.to_h { |node| [node, inside("getent hosts #{node}", "server").split.first] }, entries

    vprov!("destroy", "--force", "node-2")
    assert_equal %w[node-1 node-3], entries.keys

    vprov!("up")
    assert_equal NODES, entries.keys
  end

  def test_a_bootstrap_that_exits_0_without_registering_fails_the_wait
    edit "bootstrap.sh", "server:2379", "server:1"
    edit "Vagrantfile", "timeout: 30", "timeout: 1"

    assert_refused vprov("up", "node-1"), "node-1", "register"
    inside("test -e /var/log/register.log", "node-1")
    assert_empty entries
  end

  private

  def entries = inside("etcdctl get --prefix /nodes", "server").gsub("/nodes/", "").split.each_slice(2).to_h
end
