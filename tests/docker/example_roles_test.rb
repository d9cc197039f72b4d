# frozen_string_literal: true

require_relative "../support/example_test"

class RolesExampleTest < ExampleTest
  WEB = %w[web-1 web-2].freeze
  MACHINES = [*WEB, "admin-1"].freeze
  NGINX = "cat /run/nginx.pid"
  WORKERS = "pgrep -f '^nginx: worker'"

  def setup
    super
    use_example "roles"
    vprov!("up")
  end

  def test_an_edit_and_its_undoing_reach_just_the_machines_that_use_the_value
    assert_greetings "Hello from the cluster"
    MACHINES.zip([2, 2, 1]) { |machine, count| await "[ $(#{WORKERS} | wc -l) = #{count} ]", machine }

    edit "attributes.yml", "Hello from the cluster", "It's $HOME, café"
    assert_equal WEB, changed(NGINX, MACHINES) { sync }
    assert_greetings "It's $HOME, café"

    edit "attributes.yml", "It's $HOME, café", "Hello from the cluster"
    assert_equal WEB, changed(NGINX, MACHINES) { sync }
    assert_greetings "Hello from the cluster"

    edit "attributes.yml", "workers: 1", "workers: 3"
    assert_equal %w[admin-1], changed(NGINX, MACHINES) { sync }
    await "[ $(#{WORKERS} | wc -l) = 3 ]", "admin-1"
  end

  def test_exec_kicks_the_service_on_one_role
    assert_greetings "Hello from the cluster"
    oldest = "#{WORKERS} --oldest"
    workers = WEB.zip(inside_each(oldest, WEB))

    kicked = changed(oldest, MACHINES) do
      vprov!("exec", "web", "--", "nginx", "-s", "reload")
      workers.each { |machine, worker| await "[ $(#{oldest}) != #{worker} ]", machine }
    end
    assert_equal WEB, kicked
  end

  private

  def assert_greetings(web)
    assert_equal [web, web, "Staff only"], inside_each("curl -fs localhost", MACHINES)
  end
end
