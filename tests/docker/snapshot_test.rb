# frozen_string_literal: true

require_relative "../support/docker_test"

class DockerSnapshotTest < DockerTest
  def setup
    super
    @volumes = docker("volume", "ls", "--quiet")
  end

  def test_a_cluster_goes_back_and_the_users_data_does_not
    write("image/Dockerfile", "FROM lab/busybox\nRUN mkdir /data && echo seed >/data/seed\nVOLUME /data\n")
    write("inner/note", "old")
    named = "named-#{Process.pid}"
    settings = %(docker.image = nil; docker.build_dir = "image"; docker.volumes = ["#{named}:/named", "./inner:/data/inner"])
    cluster settings
    vprov!("up")
    inside("rm /data/seed; echo old | tee /data/row /named/row; chown 70:71 /data /data/row; chmod 700 /data", "db")
    addresses = addresses_now
    assert_match "leaving out its synced folders and named volumes: /data/inner, /named, /vagrant",
                 vprov!("snapshot", "save", "first").text

    cluster settings, 'config.vm.provision "shell", inline: "echo later >>/steps"'
    vprov!("sync", "--yes")
    inside("echo new | tee /data/row /data/extra /named/row /data/inner/note", "db")
    2.times do
      vprov!("snapshot", "restore", "first")
      assert_equal "inner row old new new", inside("ls /data; cat /data/row /named/row /data/inner/note", "db").split.join(" ")
      assert_equal "70:71:700\n70:71:644", inside("stat -c %u:%g:%a /data /data/row", "db")
      assert_equal %w[once always always], inside("cat /steps", "web").split
    end
    assert_equal addresses, addresses_now
    assert_match addresses.last, inside("grep db /etc/hosts", "web")
    vprov!("sync", "--yes")
    assert_equal %w[once always always always later], inside("cat /steps", "web").split
    assert_equal [2, 2], [owned("container").size, owned("volume").size]

    vprov!("snapshot", "push")
    vprov!("snapshot", "delete", "first")
    vprov!("destroy", "-f")
    assert_equal named, docker("volume", "rm", named)
    assert_no_copy_left
  end

  def test_a_halted_or_removed_container_is_restored_with_todays_settings
    cluster 'docker.volumes = ["/data"]; docker.env = { "OLD" => "1" }'
    vprov!("up")
    inside("echo old >/data/row", "db")
    vprov!("halt", "db")
    vprov!("snapshot", "push")
    cluster 'docker.volumes = ["/data"]; docker.env = { "NEW" => "2" }'
    vprov!("reload")
    docker("rm", "-f", container("db"))
    vprov!("snapshot", "pop")
    assert_equal "old\n2", inside("cat /data/row; echo $OLD$NEW", "db")
    vprov!("destroy", "-f")
    assert_no_copy_left
  end

  def test_a_damaged_snapshot_leaves_the_machines_running
    cluster 'docker.volumes = ["/data"]'
    vprov!("up")
    vprov!("snapshot", "save", "first")
    before = owned("container") + owned("volume")
    File.write(Dir["#{env['XDG_STATE_HOME']}/vprov/*/machines/db/volumes/*.tar"].fetch(0), "damaged" * 100)
    assert_refused vprov("snapshot", "restore", "first"), "db: cannot restore the container's volumes"
    assert_equal before.sort, (owned("container") + owned("volume")).sort
    assert(%w[web db].all? { |machine| details(machine).dig("State", "Status") == "running" })
  end

  def test_removed_containers_keep_their_snapshots_until_they_are_destroyed
    cluster 'docker.volumes = ["/data"]'
    vprov!("up")
    mark "saved"
    vprov!("snapshot", "save", "first")
    docker("rm", "-f", *owned("container"))
    vprov!("global-status", "--prune")
    vprov!("snapshot", "restore", "web", "first")
    assert_refused vprov("up"), "vprov snapshot restore db first", "vprov destroy db"
    vprov!("snapshot", "restore", "db", "first")
    assert_equal ["saved"] * 4, marks

    docker("rm", "-f", container("db"))
    vprov!("destroy", "-f", "db")
    vprov!("up")
    assert_equal %w[once always], inside("cat /steps", "db").split
    vprov!("destroy", "-f")
    assert_no_copy_left
  end

  def test_a_moved_project_is_not_stopped_for_a_restore_that_cannot_succeed
    cluster ""
    vprov!("up")
    vprov!("snapshot", "save", "first")
    File.rename(dir, @dir = "#{dir}-moved")
    assert_refused vprov("snapshot", "restore", "first"), "no longer exists", "vprov reload"
    assert_equal 2, vprov!("status").out.scan("running").size
    vprov!("reload")
    vprov!("snapshot", "restore", "first")
    assert_includes inside("ls /vagrant", "db"), "Vagrantfile"
  end

  def test_a_copy_that_outlives_vprov_is_not_left_behind
    docker_vagrantfile
    vprov!("up")
    inside("head -c 200000000 /dev/zero >/ballast")
    IO.popen(env, [VPROV, "snapshot", "save", "first", "--debug"], chdir: dir, err: %i[child out]) do |output|
      output.each_line.find { _1.include?("size=1") }
      sleep 0.2
      Process.kill("KILL", output.pid)
    end
    since = Time.now.to_i - 60
    id = container
    vprov!("destroy", "-f")
    eventually("the commit") do
      docker("events", "--since", since.to_s, "--until", "0s", "--filter", "container=#{id}").include?("commit")
    end
    assert_no_copy_left
  end

  def test_kills_lose_nothing_and_leave_nothing
    cluster 'docker.volumes = ["/data"]'
    vprov!("up")
    mark "saved"
    vprov!("snapshot", "save", "first")
    random = Random.new(7)
    { %w[save --force second] => %w[newer], %w[restore first] => %w[newer saved] }.each do |words, outcomes|
      span = seconds { vprov!("snapshot", *words) }
      Integer(ENV.fetch("KILLS", 2)).times do
        mark "newer"
        kill_after(random.rand(span), "snapshot", *words)
        vprov!("up")
        assert_includes outcomes.map { |word| [word] * 4 }, marks
      end
    end
    vprov!("snapshot", "restore", "first")
    assert_equal ["saved"] * 4, marks
    vprov!("destroy", "-f")
    assert_no_copy_left
  end

  private

  def cluster(settings, more = "")
    docker_vagrantfile(settings, <<~RUBY)
      %w[web db].each { |name| config.vm.define name }
      config.vm.provision "shell", inline: "echo once >>/steps"
      config.vm.provision "shell", inline: "echo always >>/steps", run: "always"
      #{more}
    RUBY
  end

  def addresses_now = %w[web db].map { |name| details(name).dig("NetworkSettings", "Networks").values[0]["IPAddress"] }
  def mark(word) = %w[web db].each { |name| inside("echo #{word} | tee /mark /data/mark", name) }
  def marks = %w[web db].flat_map { |name| inside("cat /mark /data/mark", name).split }

  def seconds
    start = Time.now
    yield
    Time.now - start
  end

  def kill_after(delay, *words)
    process = spawn(env, VPROV, *words, chdir: dir, %i[out err] => File::NULL)
    sleep delay
    Process.kill("KILL", process)
    Process.wait(process)
  end

  def assert_no_copy_left
    assert_nothing_left
    assert_equal @volumes, docker("volume", "ls", "--quiet")
    assert_empty docker("image", "ls", "--all", "--quiet", "--filter", "label=vprov.project=#{project_id}")
    assert_empty Dir["#{env['XDG_STATE_HOME']}/vprov/*/{snapshots.json,machines/*}"]
  end
end
