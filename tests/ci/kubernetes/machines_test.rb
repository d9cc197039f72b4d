# frozen_string_literal: true

require "yaml"
require_relative "../../support/kubernetes_test"

class KubernetesMachinesTest < KubernetesTest
  ROLE = File.read("#{ROOT}/docs/kubernetes.md", encoding: "UTF-8")[/^```yaml\n(.*?)^```/m, 1]

  def ask(machine, script) = vprov!("ssh", machine, "-c", script).out.chomp
  def node_of(machine) = owned("pods").find { _1["metadata"]["name"] == object_name(machine) }["spec"]["nodeName"]

  # Makes vprov a user who has only the documented Role, in a namespace of that name.
  def restrict_to(namespace)
    kubectl("create", "namespace", namespace)
    kubectl("create", "-n", namespace, "-f", "-", input: ROLE)
    kubectl("create", "-n", namespace, "rolebinding", "vprov", "--role", "vprov", "--user", "developer")
    config = YAML.load_file(ENV.fetch("KUBECONFIG"))
    config["users"][0]["user"]["as"] = "developer"
    config["contexts"][0]["context"]["namespace"] = namespace
    env["KUBECONFIG"] = write("../kubeconfig", YAML.dump(config))
  end

  def kubectl(*words, **options) = super(*words, env: ENV.slice("KUBECONFIG"), **options)

  def lose_files(machine)
    volume = owned("pvc").find { _1["metadata"]["name"] == object_name(machine) }["spec"]["volumeName"]
    folder = kubectl("get", "pv", volume, "-o", "jsonpath={.spec.hostPath.path}")
    eventually("its pod to stop") do
      as_root { FileUtils.rm_rf(Dir["#{folder}/*"]) } # The guest may still be writing there.
      vprov!("status", machine).out.include?("stopped")
    end
  end

  def test_files_and_addresses_outlive_a_pod_and_a_loss_is_noticed
    restrict_to("least")
    env["VAGRANT_DEFAULT_PROVIDER"] = "kubernetes"
    vagrantfile(<<~RUBY)
      config.vm.provider("docker") { |docker| docker.image = "lab/busybox"; docker.env = { "KEY" => "hush-hush" } }
      config.vm.define("a") { |a| a.vm.network "private_network", ip: "192.168.56.11" }
      config.vm.define "b"
      config.vm.define "Late_One", autostart: false
      config.vm.provision "shell", inline: "echo $KEY >>/journal"
    RUBY
    assert_match(/quota +none\n.*the storage class 'standard'/, vprov!("doctor").out)
    lists = vprov!("up", "--debug").text.scan(%r{GET \S+/(pods|persistentvolumeclaims)\?\S*limit=})
    assert_operator lists.size, :<=, 3, "Steps must not list the project's objects."
    refute_equal(*%w[a b].map { node_of(_1) })
    refute_match "hush-hush", JSON.generate(owned)
    assert_equal "hush-hush\ntty\r", "#{ask('a', 'cat /journal')}\n#{vprov!('ssh', 'a', '-t', '-c', 'test -t 1 && echo tty').out[/tty\r/]}"

    node = node_of("a")
    kubectl("cordon", node)
    kubectl("delete", "-n", "least", "pod", object_name("a"))
    assert_refused vprov("ssh", "a", "-c", "true"), "vprov up"
    vprov!("up")
    refute_equal node, node_of("a")
    assert_equal "hush-hush", ask("a", "cat /journal")
    assert_match "from 192.168.56.11", ask("b", "ping -c 1 -W 10 a")

    lose_files("b")
    assert_match "its files are gone", vprov!("up", "b", "Late_One").text
    assert_equal "hush-hush", ask("b", "cat /journal")
    ask("a", "ping -c 1 -W 10 b")

    assert_refused vprov("status", env: { "KUBECONFIG" => ENV.fetch("KUBECONFIG") }), "namespace 'least'", "'default'"
    vprov!("destroy", "-f")
    assert_nothing_left
  ensure
    kubectl("uncordon", node) if node
  end

  def without_storage
    storage_class = kubectl("get", "storageclass", "standard", "-o", "json")
    kubectl("delete", "storageclass", "standard")
    yield
  ensure
    kubectl("create", "-f", "-", input: storage_class)
  end

  # The node of each machine's folder.
  def node_disks
    as_root { Dir["#{File.dirname(ENV.fetch('KUBECONFIG'))}/kubernetes/node?/var/lib/vprov-disks/*"].map { _1[%r{(node\d)/var}, 1] } }
  end

  def test_a_cluster_without_storage_keeps_the_files_on_the_nodes
    kubectl("create", "namespace", "sized")
    kubectl("create", "-n", "sized", "quota", "memory", "--hard", "limits.memory=1Gi")
    vagrantfile(<<~RUBY)
      #{block}
      config.vm.define "a"
      config.vm.define("b") { |b| b.vm.provider("kubernetes") { |k| k.namespace = "sized"; k.memory = 64 } }
      config.vm.define("c", autostart: false) { |c| c.vm.provider("kubernetes") { |k| k.image = "no image" } }
      config.vm.provision "shell", inline: "echo once >>/journal; ln -s /.vprov-disk /others"
    RUBY
    node = nil
    without_storage do
      assert_match "each machine stays on its first node", vprov!("doctor").out
      assert_refused vprov("up", "a", "b", "c"), "InvalidImageName", "its files stay on node"
      assert_equal %w[a b].map { node_of(_1) }.sort, node_disks
    end

    kubectl("cordon", node = node_of("a"))
    assert_refused vprov("reload", "a"), "Not every node can mount its disk"
    kubectl("uncordon", node)
    vprov!("up")
    assert_equal "once", ask("a", "cat /journal")

    kubectl("cordon", node)
    vprov!("destroy", "-f", "a")
    assert_equal [node_of("b")], node_disks
    vprov!("destroy", "-f")
    assert_empty node_disks
    assert_nothing_left
  ensure
    kubectl("uncordon", node) if node
  end

  # Leads vprov to the API server through a relay, and yields the connections of that.
  def through_a_relay
    config = File.read(ENV.fetch("KUBECONFIG"))
    host, port = config.match(%r{https://(.+):(\d+)}).captures
    relay = TCPServer.new(host, 0)
    env["KUBECONFIG"] = write("../kubeconfig", config.sub(":#{port}", ":#{relay.addr[1]}"))
    sockets = []
    thread = Thread.new do
      loop do
        ends = [relay.accept, TCPSocket.new(host, port)]
        sockets.concat(ends)
        [ends, ends.reverse].each { |from, to| Thread.new { copy(from, to) } }
      end
    end
    yield sockets
  ensure
    thread.kill
    relay.close
    env.delete("KUBECONFIG")
  end

  def copy(from, to)
    loop { to.write(from.readpartial(65_536)) }
  rescue IOError, SystemCallError
    to.close
  end

  def test_up_goes_on_after_a_connection_has_dropped_in_a_step
    vagrantfile(<<~RUBY)
      #{block}
      config.vm.provision "shell", inline: "[ ! -e /began ] || exit 0; touch /began; echo waiting; sleep 600"
    RUBY
    through_a_relay do |sockets|
      said = IO.popen(env, [VPROV, "up"], chdir: dir, in: File::NULL, err: %i[child out]) do |output|
        output.each_line.find { _1.include?("| waiting") }
        sockets.dup.each(&:close)
        output.read
      end
      assert_match "the connection to its pod was lost", said
    end
    vprov!("up")
    refute_match "sleep 600", ask("default", "ps")
    vprov!("destroy", "-f")
    assert_nothing_left
  end

  def test_a_loss_does_not_repeat_the_failed_step_of_another_machine
    vagrantfile(<<~RUBY)
      #{block}
      config.vm.define "lost"
      config.vm.define("failing") { |machine| machine.vm.provision "shell", inline: "echo tried >>/tries; false" }
    RUBY
    vprov!("up", "lost")
    lose_files("lost")
    assert_refused vprov("up"), "its files are gone"
    assert_equal "tried", ask("failing", "cat /tries")
  end

  def test_an_rsync_folder_goes_one_way_to_a_guest_without_rsync
    vagrantfile(<<~RUBY)
      #{block}
      config.vm.synced_folder "src", "/app", type: "rsync", rsync__exclude: ["cache/"], owner: "55", group: "66"
      config.vm.synced_folder "src/cache", "/vagrant/inner", type: "rsync"
      config.vm.provision "shell", inline: "cat /app/edited >/seen", watch: "src/edited"
    RUBY
    ["edited", "mode", "same", "kind/file", "cache/host", "it's é"].each { write("src/#{_1}", "host") }
    write("inner/precious", "mine")
    vprov!("up")
    inode = ask("default", "cd /app; echo guest >edited; touch extra; mkdir cache; touch cache/guest; ln -s / link; stat -c %i same")
    FileUtils.rm_r("#{dir}/src/kind")
    write("src/kind", "host")
    File.chmod(0o755, "#{dir}/src/mode")
    vprov!("rsync")
    assert_equal [".", "./cache", "./cache/guest", "./edited", "./it's é", "./kind", "./mode", "./same"],
                 ask("default", "cd /app; find .").lines(chomp: true).sort
    assert_equal "hosthosthost755 55:66\n#{inode}",
                 ask("default", "cd /app; cat edited kind mode; stat -c '%a %u:%g' mode; stat -c %i same")
    assert_equal %w[host mine], %w[src/edited inner/precious].map { File.read("#{dir}/#{_1}") }
    refute_path_exists "#{dir}/src/extra"

    %w[edited same].each { write("src/#{_1}", "newer ") }
    vprov!("sync", "--yes")
    assert_equal "newer host", ask("default", "cat /seen /app/same")
  end

  def test_a_guest_without_findutils_and_tar_loses_no_files
    vagrantfile(block(image: "lab/debian"))
    %w[old .hidden/old].each { write(_1, "host") }
    vprov!("up")
    ask("default", <<~SH)
      rm /usr/bin/find /usr/bin/xargs /usr/bin/tar; cd /vagrant; rm -r .hidden
      mkdir ./-d; echo guest >'-d/.é \n'; ln -s old link
    SH
    assert_equal ["guest\n", "old", false],
                 [File.read("#{dir}/-d/.é \n"), File.readlink("#{dir}/link"), File.exist?("#{dir}/.hidden")]
    vprov!("download", "/vagrant/link", "fetched")
    assert_equal "host", File.read("#{dir}/fetched")

    File.delete("#{dir}/old")
    ask("default", "test ! -e /vagrant/old && mv /usr/bin/stat / && echo late >/vagrant/late")
    assert_refused vprov("destroy", "-f"), "stat: not found", "--no-sync"
    kubectl("exec", object_name("default"), "--", "mv", "/stat", "/usr/bin")
    vprov!("destroy", "-f")
    assert_equal "late\n", File.read("#{dir}/late")
  end

  def test_a_machine_boots_systemd
    vagrantfile(<<~RUBY)
      #{block('k.systemd = true', image: 'lab/debian')}
      config.vm.provision "shell", privileged: false, inline: "id -un >/vagrant/user; sudo systemctl enable --now nginx"
    RUBY
    vprov!("up")
    ask("default", "sudo find /var -name user -type f -delete")
    assert_equal "vagrant\n", File.read("#{dir}/user")
    ask("default", "sudo mv /var/lib/vprov /var/lib/moved")
    vprov!("reload")
    assert_equal "active", ask("default", "systemctl is-active nginx")
    lose_files("default")
  end

  def test_a_pod_that_cannot_run_is_reported_with_the_reason
    kubectl("create", "namespace", "strict")
    kubectl("label", "namespace", "strict", "pod-security.kubernetes.io/enforce=baseline")
    { "k.cpus = 1000" => "Insufficient cpu", "k.image = 'no image'" => "InvalidImageName",
      "k.storage_class = 'none'" => '"none" not found', "k.namespace = 'strict'" => "violates PodSecurity" }.each do |line, reason|
      vagrantfile(block(line))
      assert_refused vprov("up"), reason
      assert_nothing_left
    end
    assert_refused vprov("doctor"), "enforce=privileged"

    kubectl("create", "namespace", "small")
    kubectl("create", "-n", "small", "quota", "few", "--hard", "requests.storage=1Gi")
    vagrantfile(block("k.namespace = 'small'; k.storage_class = 'none'"))
    assert_refused vprov("doctor"), "'few' allows 1Gi requests.storage", "no storage class 'none'"
  end
end
