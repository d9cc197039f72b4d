# frozen_string_literal: true

require_relative "../support/example_test"

class LoadBalancerExampleTest < ExampleTest
  # Any step that does something on a machine rewrites one of these files.
  TRACES = "stat -c '%n %y' /run/nginx.pid /etc/haproxy/haproxy.cfg /etc/site-url 2>/dev/null || true"
  VISIT = %(curl -s -w '%{http_code} %header{served-by}\\n' "$(cat /etc/site-url)" | paste -sd ' ')

  def setup
    super
    use_example "load-balancer"
  end

  def test_a_new_server_changes_the_balancer_and_nothing_else
    vprov!("up")
    assert_equal pages("Version 1", "web-1", "web-2"), visits

    edit "Vagrantfile", "SERVERS = 2", "SERVERS = 3"
    assert_equal %w[balancer], changed(TRACES, %w[web-1 web-2 balancer client]) { sync }
    await '[ "$(pidof haproxy | wc -w)" = 1 ]', "balancer"
    assert_equal pages("Version 1", "web-1", "web-2", "web-3"), visits
  end

  def test_a_rolling_update_drops_no_request
    vprov!("up")
    # Down for so long, two servers that restarted together would be sure to drop requests.
    edit "deploy.sh", "cp ", "sleep 1\ncp "
    edit "Vagrantfile", '"v1"', '"v2"'

    answers = under_load { sync }
    assert_equal pages("Version 1", "web-1", "web-2") + pages("Version 2", "web-1", "web-2"), answers
    assert_equal pages("Version 2", "web-1", "web-2"), visits
  end

  def test_a_missing_release_falls_back_to_the_maintenance_page
    edit "Vagrantfile", '"v1"', '"v3"'
    vprov!("up")
    assert_equal pages("Back soon", "web-1", "web-2"), visits
  end

  private

  def pages(title, *servers) = servers.map { |server| "<h1>#{title}</h1> 200 #{server}" }

  def distinct(answers) = answers.lines(chomp: true).uniq.sort

  def visits = distinct(inside("for _ in $(seq 6); do #{VISIT}; done", "client"))

  # What the client is told from before the block until after it.
  def under_load
    inside("touch /tmp/go /tmp/answers", "client")
    script = "for _ in $(seq 5000); do [ -e /tmp/go ] || break; #{VISIT}; sleep 0.02; done >/tmp/answers"
    client = Thread.new { inside(script, "client") }
    await '[ "$(wc -l </tmp/answers)" -ge 2 ]', "client"
    yield
    await "grep -q 'Version 2.*web-2' /tmp/answers", "client"
    inside("rm /tmp/go", "client")
    client.join
    distinct(inside("cat /tmp/answers", "client"))
  end
end
