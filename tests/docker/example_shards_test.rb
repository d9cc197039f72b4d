# frozen_string_literal: true

require_relative "../support/example_test"

class ShardsExampleTest < ExampleTest
  MASTERS = %w[master-1 master-2].freeze
  AGENTS = %w[agent-1 agent-2 agent-3 agent-4].freeze

  def test_only_the_agents_that_move_are_repointed_and_restarted
    use_example "shards"
    vprov!("up")
    assert_equal %w[master-1 master-1 master-1 master-2], masters

    edit "Vagrantfile", "when 1..3", "when 1..2"
    assert_equal %w[agent-3], changed("pidof etcd", MASTERS + AGENTS) { sync }
    assert_equal %w[master-1 master-1 master-2 master-2], masters
  end

  private

  # Who answers through each agent's gateway.
  def masters = inside_each("etcdctl member list", AGENTS).map { |members| members[/master-\d/] }
end
