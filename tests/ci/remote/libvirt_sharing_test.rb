# frozen_string_literal: true

require_relative "../../support/cache_helpers"
require_relative "../../support/remote_libvirt_test"

# What one person hands to another who uses the same host: a cached stage, a snapshot and a box.
class RemoteLibvirtSharingTest < RemoteLibvirtTest
  include CacheHelpers

  def ask(script, **person) = vprov!("ssh", "-c", script, **person).out

  def write_project
    vagrantfile(<<~RUBY)
      #{EMULATION}; config.vm.box = "lab/debian"; config.vm.boot_timeout = 900
      config.stage(:base, cache: true) { config.vm.provision "shell", inline: "cat /proc/sys/kernel/random/uuid >/token" }
    RUBY
    @twin = twin_project
    @theirs = { chdir: @twin, env: { "LIBVIRT_DEFAULT_URI" => "qemu+ssh://colleague@192.0.2.2/system",
                                     "XDG_STATE_HOME" => "#{@scratch}/their-state", "XDG_DATA_HOME" => "#{@scratch}/their-data" } }
    %w[both mine].each { write(_1, "of the first") }
    %w[both theirs].each { write("#{@twin}/#{_1}", "of the second") }
  end

  def test_a_cached_stage_a_snapshot_and_a_box_travel
    write_project
    assert_cache_outlasts_a_login
    assert_cache_travels
    assert_snapshot_travels
    assert_box_travels
    [{ env: {} }, @theirs].each do |person|
      vprov!("destroy", "-f", **person)
      # With nothing to say how to log in.
      vprov!("cache", "prune", chdir: @scratch, env: person[:env].merge("LIBVIRT_DEFAULT_URI" => nil))
    end
    assert_nothing_left
  ensure
    vprov("destroy", "-f", **@theirs)
  end

  def assert_cache_outlasts_a_login
    ssh = write("../old-ssh", "#!/bin/sh\nexec ssh \"$@\"\n")
    File.chmod(0o700, ssh)
    vprov!("up", env: { "LIBVIRT_DEFAULT_URI" => "qemu+ssh://colleague@far/system?command=#{ssh}" })
    File.delete(ssh)
    assert_equal ["hit"], JSON.parse(vprov!("plan", "--format", "json", chdir: @twin).out)["steps"].map { _1["cache"] }
  end

  def assert_cache_travels
    with_registry do |repository|
      vprov!("cache", "push", repository)
      assert_match "pulled 'base'", vprov!("up", "--cache-from", repository, **@theirs).text
    end
    assert_equal ask("cat /token"), ask("cat /token", **@theirs)
  end

  def assert_snapshot_travels
    ask("echo kept >note")
    vprov!("snapshot", "save", "one")
    vprov!("snapshot", "export", "one", "../one.snapshot")
    vprov!("snapshot", "import", "#{@scratch}/one.snapshot", **@theirs)
    vprov!("snapshot", "restore", "one", **@theirs)
    assert_equal "kept\nof the second", ask("cat note /vagrant/both", **@theirs)
    assert_equal %w[Vagrantfile both theirs], Dir.children(@twin).sort - [".vagrant"]
    assert_equal %w[Vagrantfile both theirs], ask("ls /vagrant", **@theirs).split.sort
  end

  def assert_box_travels
    vprov!("package", "--output", "../one.box")
    vprov!("box", "add", "--name", "handed/over", "#{@scratch}/one.box", **@theirs)
    disk = Dir["#{@scratch}/their-data/**/*.{img,qcow2}"].first
    image = JSON.parse(run_program("qemu-img", "info", "--output=json", disk).out)
    assert_equal ["qcow2", nil], image.values_at("format", "backing-filename")
    assert_operator image["actual-size"], :>, 100 << 20
  end
end
