# frozen_string_literal: true

require_relative "../support/kubernetes_mock"
require_relative "../support/project_test"

class KubernetesApiTest < ProjectTest
  UNSCHEDULABLE = { phase: "Pending", conditions: [{ type: "PodScheduled", status: "False", reason: "Unschedulable",
                                                     message: "0/2 nodes are available" }] }.freeze

  RUNNING = { phase: "Running", containerStatuses: [{ name: "machine", state: { running: { startedAt: "now" } } }] }.freeze

  def setup
    super
    @mock = KubernetesMock.new
    @mock.pod_status = UNSCHEDULABLE
    kubeconfig
    cluster
  end

  def teardown
    @mock.stop
    super
  end

  def kubeconfig(server: @mock.url, user: { token: "right-token" }, **cluster)
    env["KUBECONFIG"] = write("../kube/config", JSON.generate(
      "current-context": "lab", clusters: [{ name: "c", cluster: { server: server, **cluster } }], users: [{ name: "u", user: user }],
      contexts: [{ name: "lab", context: { cluster: "c", user: "u" } }]
    ))
  end

  def cluster(settings = "", body = "")
    vagrantfile(%(config.vm.provider("kubernetes") { |k| k.image = "lab/busybox"; #{settings} }\n#{body}))
  end

  def test_pages_a_busy_server_and_an_expired_watch_do_not_hide_the_reason
    cluster("", '%w[a b c].each { |name| config.vm.define name }')
    assert_refused vprov("up"), "cannot be scheduled: Unschedulable: 0/2 nodes are available"
    assert_equal 4, @mock.log.count("POST services")
    assert_equal 1, @mock.log.count("POST configmaps")
    assert_empty @mock.objects.values.flat_map(&:keys)
  end

  def test_a_plugin_is_asked_again_when_its_token_is_refused
    File.chmod(0o755, write("../kube/login", <<~'SH'))
      #!/bin/sh
      [ -e "$0.ran" ] && token=$1-$SUFFIX || token=expired
      echo "$KUBERNETES_EXEC_INFO" >>"$0.ran"
      echo "{\"status\": {\"token\": \"$token\"}}"
    SH
    kubeconfig(user: { exec: { apiVersion: "client.authentication.k8s.io/v1", command: "./login", args: ["right"],
                               env: [{ name: "SUFFIX", value: "token" }], interactiveMode: "Never" } })
    result = vprov("up", "--debug")
    assert_refused result, "cannot be scheduled"
    refute_match "right-token", result.text
    assert_equal ["ExecCredential"] * 2, File.readlines("#{dir}/../kube/login.ran").map { JSON.parse(_1)["kind"] }
  end

  def test_a_cluster_that_cannot_be_used_is_named
    kubeconfig(user: { token: "stale-token" })
    assert_refused vprov("up"), "refuses the credentials of the context 'lab'", "expired"
    kubeconfig(user: { exec: { command: "no-such-login", installHint: "Get it from your admin." } })
    assert_refused vprov("up"), "'no-such-login'", "Get it from your admin."
    kubeconfig(server: CLOSED_PORT)
    assert_refused vprov("up"), "cannot reach the Kubernetes API at #{CLOSED_PORT}"
    cluster("k.context = 'lap'")
    assert_refused vprov("up"), "no context 'lap'", "Did you mean 'lab'?"
    write("../kube/config", "users:\n\t- token: x\n")
    assert_refused vprov("up"), "kube/config:2", "not YAML"
  end

  # Machines that boot, with no step and no folder.
  def running_cluster(count, settings = "")
    @mock.plain = true
    @mock.pod_status = RUNNING
    cluster(settings, <<~RUBY)
      config.vm.synced_folder ".", "/vagrant", disabled: true
      #{count}.times { |number| config.vm.define "m\#{number}" }
    RUBY
  end

  def test_requests_grow_in_line_with_the_machines
    few, many = [3, 30].map do |count|
      running_cluster(count)
      @mock.log.clear
      vprov!("up")
      @mock.log.tally.tap { vprov!("destroy", "-f") }
    end
    each_machine = { "POST services" => 1, "POST persistentvolumeclaims" => 1, "POST pods" => 1, "GET pods/NAME" => 3 }
    assert_equal each_machine.transform_values { _1 * 30 }, many.slice(*each_machine.keys)
    assert_equal few.except(*each_machine.keys), many.except(*each_machine.keys)
  end

  def test_a_quota_that_is_full_of_its_own_objects_lets_a_machine_restart
    running_cluster(1)
    vprov!("up")
    @mock.full = %w[configmaps pods]
    vprov!("reload")
    assert_empty @mock.full
    assert_equal [1, 1], %w[configmaps pods].map { @mock.objects[_1].size }
  end

  def test_only_its_own_folder_is_removed_from_a_node_and_a_silent_node_is_not_awaited
    running_cluster(1)
    vprov!("up")
    volumes = @mock.objects["persistentvolumes"]
    { "vprov-1" => "1", "vprov-2" => "../2", "theirs" => "3" }.each do |name, uid|
      volumes[name] = { "metadata" => { "name" => name, "uid" => name, "annotations" => { "vprov.node" => "far" } },
                        "spec" => { "claimRef" => { "namespace" => "default", "name" => "gone", "uid" => uid } } }
    end
    @mock.objects["nodes"]["far"] = { status: { conditions: [{ type: "Ready", status: "Unknown" }] } }
    assert_refused vprov("destroy", "-f"), "cannot remove /var/lib/vprov-disks/1 from the node far: it does not answer"
    @mock.objects["nodes"].clear
    assert_match "the node far has left", vprov!("destroy", "-f").text
    assert_equal %w[vprov-2 theirs], volumes.keys
  end

  def test_a_namespace_in_the_file_selects_as_the_kubeconfig_does
    running_cluster(1)
    vprov!("up")
    running_cluster(1, "k.namespace = 'default'")
    refute_match "changed", vprov!("up").text
    running_cluster(1, "k.namespace = 'other'")
    @mock.objects.clear
    assert_refused vprov("destroy", "-f"), "in the namespace 'default'", "'other' at #{@mock.url} is now selected"
  end

  def test_a_proxy_is_asked_for_the_server_by_its_name
    proxy = TCPServer.new("127.0.0.1", 0)
    address = "127.0.0.1:#{proxy.addr[1]}"
    asked = lambda do |variables, &talk|
      listener = Thread.new { proxy.accept.then { |client| talk.call(client).tap { client.close } } }
      assert_refused vprov("up", env: { "NO_PROXY" => nil, "no_proxy" => nil, **variables }), "cannot reach"
      listener.join(5).value
    end
    kubeconfig(server: "https://cluster.invalid")
    assert_match "CONNECT cluster.invalid:443", asked.call({ "HTTPS_PROXY" => address, "https_proxy" => CLOSED_PORT }, &:gets)
    kubeconfig(server: "https://cluster.invalid", "proxy-url": "socks5://#{address}")
    assert_match "cluster.invalid", (asked.call({}) { |client| client.readpartial(9) && client.write("\5\0") && client.readpartial(99) })
  ensure
    proxy.close
  end

  def test_a_docker_block_lends_its_override_and_names_what_is_not_used
    env["VAGRANT_DEFAULT_PROVIDER"] = "kubernetes"
    virtualbox = 'config.vm.provider("virtualbox") { |_, override| override.vm.hostname = "from-virtualbox" }'
    vagrantfile(<<~RUBY)
      config.vm.provider("docker") { |docker, override| docker.image = "redis"; override.vm.hostname = "from-docker" }
      config.vm.synced_folder ".", "/app", type: "rsync", rsync__args: %w[-a --backup]
      #{virtualbox}
    RUBY
    said = vprov!("validate").text
    assert_match(/Vagrantfile:2: .*ENTRYPOINT, CMD and USER/, said)
    assert_match(/Vagrantfile:3: '--backup' has no effect/, said)
    assert_match "from-docker", vprov!("config").out
    vagrantfile("config.vm.box = 'debian/bookworm64'\n#{virtualbox}")
    assert_match "from-virtualbox", vprov!("config").out
  end

  def test_a_machine_belongs_to_its_cluster
    @mock.pod_status = RUNNING
    other = KubernetesMock.new
    assert_refused vprov("up"), "cannot run a command in its pod"
    kubeconfig(server: other.url)
    [%w[up], %w[destroy -f]].each { assert_refused vprov(*_1), "was created on Kubernetes in", @mock.url, other.url }
    assert_empty other.log.grep_v(/^GET/)
    kubeconfig
    vprov!("destroy", "-f")
    assert_empty @mock.objects.values.flat_map(&:keys)
  ensure
    other.stop
  end

  def test_what_a_pod_cannot_do_is_named_with_its_line
    cluster("k.cpu = 2; k.memory = 'lots'; k.node_selector = 'ssd'", <<~RUBY)
      config.vm.network "public_network"
      config.vm.network "forwarded_port", guest: 53, host: 5353, protocol: "udp"
    RUBY
    assert_refused vprov("validate"), "Did you mean 'cpus'?", "'memory' must be", "'node_selector' must be",
                   /Vagrantfile:3.*public network/, /Vagrantfile:4.*only TCP/
    cluster("k.memory = '512m'")
    assert_refused vprov("validate"), /Vagrantfile:2.*no pod can start in 512m/
    assert_empty @mock.log
  end
end
