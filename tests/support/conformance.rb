# frozen_string_literal: true

require "socket"

# What every provider must do, and what it must do if `doctor` lists the feature. The test class supplies
# `provider_lines`, `provider_name`, `stopped_word` and `assert_nothing_left`. Guests need Perl.
module Conformance
  VALUE = "it's \"é\" $(id)"
  SERVER = 'perl -MIO::Socket::INET -e \'$s = IO::Socket::INET->new(LocalPort => 8000, Listen => 5, ReuseAddr => 1); ' \
           'print $c "served" and close $c while $c = $s->accept\''
  CLIENT = 'perl -MIO::Socket::INET -e \'$s = IO::Socket::INET->new("b:8000"); print <$s> if $s\''
  IMPATIENT_CLIENT = 'perl -MIO::Socket::INET -e \'IO::Socket::INET->new(PeerAddr => "b:8000", Timeout => 1); print $@\''

  # False if a guest has no hostname, root, resolver and processes of its own.
  def isolated_guests? = true

  # One story, since a VM takes long to boot.
  def test_conformance
    TCPServer.open("127.0.0.1", 0) do |busy|
      @busy_port = busy.addr[1]
      write_cluster("host-b")
      check_up
      check_commands
      check_suspend
      check_cut
      check_halt_and_restore
      check_faults_hold do
        check_reload
        check_reboot
      end
      check_destroy
    end
    assert_equal ["not_created"], states.values.uniq
    assert_nothing_left
  end

  def test_conformance_of_settings_to_features
    write("shared/in", VALUE)
    @busy_port = 8080
    cloud_init = %(config.vm.cloud_init content_type: "text/cloud-config", inline: "{}")
    feature_lines(12).merge("cloud-init" => cloud_init).each do |feature, line|
      offered = offers?(feature)
      vagrantfile("#{line.sub("machine.", "config.")}\n#{provider_lines}")
      said = vprov("validate", "--provider", provider_name).text
      assert_equal !offered, said.include?("Vagrantfile:2"), "#{feature}: #{said}"
    end
  end

  # Two layers, so that the second is made on the first.
  def test_conformance_of_cached_stages
    write_cached_cluster
    return assert_match("cache: has no effect", vprov!("validate", "--provider", provider_name).text) unless offers_cache?

    assert_equal 1, vprov!("up", "--provider", provider_name).out.scan("| ran once").size
    check_cached_machines
    assert_match(/^Freed 0.* Kept \d images/, vprov!("cache", "prune").out)
    vprov!("destroy", "-f")
    assert_equal ["hit"], JSON.parse(vprov!("plan", "--provider", provider_name, "--format", "json").out)["steps"].map { _1["cache"] }.uniq
    vprov!("cache", "prune")
    assert_empty JSON.parse(vprov!("cache", "list", "--json").out)["images"]
    assert_nothing_left
  end

  private

  def offers_cache? = offers?("cached stages").tap { write_cached_cluster }

  def write_cached_cluster
    write("watched", "seen")
    write("unwatched", "unseen")
    vagrantfile(<<~RUBY)
      #{provider_lines}
      %w[a b].each { |name| config.vm.define(name) { |machine| machine.vm.hostname = "host-\#{name}" } }
      config.stage :lower, cache: true, watch: "watched" do
        config.vm.provision "shell", privileged: false, inline: <<~SH
          echo ran once; cat /proc/sys/kernel/random/uuid | tee ~/token >"$VPROV_OUT/token"
          (hostname; cat /etc/hosts /vagrant/*; true) >~/view 2>&1
        SH
      end
      config.stage(:upper, cache: true) { config.vm.provision "shell", privileged: false, inline: "cp ~/token ~/copy" }
    RUBY
  end

  def check_cached_machines
    token = vprov!("output", "lower", "token", "--from", "b").out.chomp
    assert_equal [token, token], %w[a b].map { ask(_1, "cat ~/copy") }
    return unless isolated_guests?

    view = ask("a", "cat ~/view")
    refute_match(/host-[ab]|unseen/, view)
    assert_match "seen", view if offers?("synced folders")
    assert_equal "host-a unseen", ask("a", "echo $(hostname) $(cat /vagrant/unwatched)") if offers?("synced folders")
    own = %w[a b].map { ask(_1, "cat /etc/machine-id /etc/ssh/ssh_host_*_key.pub; true").lines }
    assert_empty own.inject(:&)
    refute_match "scratch", ask("a", "cat /etc/hosts /etc/hostname")
  end

  def states = JSON.parse(vprov!("status", "--json").out)["machines"].to_h { _1.values_at("name", "state") }
  def ask(machine, script) = vprov!("ssh", machine, "-c", script).out.chomp

  def offers?(feature)
    @features ||= begin
      vagrantfile(provider_lines)
      vprov("doctor", "--provider", provider_name).out[/ok +features +(.*)/, 1].split(", ")
    end
    @features.include?(feature)
  end

  def feature_lines(number)
    { "private networks" => %(machine.vm.network "private_network", ip: "192.168.99.#{number}"),
      "forwarded ports" => %(machine.vm.network "forwarded_port", guest: 8000, host: #{@busy_port}, auto_correct: true),
      "synced folders" => %(machine.vm.synced_folder "shared", "/shared") }
  end

  def write_cluster(hostname_of_b)
    %w[data/value shared/in].each { write(_1, VALUE) }
    lines = [11, 12].map { |number| feature_lines(number).select { |feature, _| offers?(feature) }.values.join("; ") }
    vagrantfile(<<~RUBY)
      #{provider_lines}
      config.vm.define("a") { |machine| machine.vm.hostname = "host-a"; #{lines[0]} }
      config.vm.define("b") { |machine| machine.vm.hostname = "#{hostname_of_b}"; #{lines[1]} }
      config.stage :make, on: "a" do
        config.vm.provision "file", source: "data", destination: "~/data"
        config.vm.provision "shell", privileged: false, inline: 'cp ~/data/value "$VPROV_OUT"'
        config.vm.provision "shell", inline: 'id -u >"$VPROV_OUT/uid"; #{'cp /shared/in /shared/out' if offers?('synced folders')}'
      end
      config.stage :use, on: "b" do
        config.vm.provision "shell", privileged: false, inline: 'printf "%s\\n" "$V" "$U" "$A" >>~/got',
          env: { V: config.output(:make, "value"), U: config.output(:make, "uid"), A: config.address("a") }
        config.vm.provision "slow", type: "shell", inline: "echo $$ >~/pid; exec sleep 600", timeout: 5, run: "never",
          privileged: false
        config.vm.provision "restart", type: "shell", inline: "true", reboot: true, run: "never"
      end
    RUBY
  end

  def check_up
    assert_equal({ "a" => "not_created", "b" => "not_created" }, states)
    2.times { vprov!("up", "--provider", provider_name) }
    assert_equal({ "a" => "running", "b" => "running" }, states)
    @got = ask("b", "cat ~/got")
    value, uid, @address, *repeated = @got.lines(chomp: true)
    assert_equal [VALUE, []], [value, repeated]
    assert_equal "192.168.99.11", @address if offers?("private networks")
    assert_equal VALUE, File.read("#{dir}/shared/out", encoding: "UTF-8") if offers?("synced folders")
    assert_equal "0 host-a", "#{uid} #{ask('a', 'hostname')}" if isolated_guests?
    assert_b_is_set_up("host-b")
  end

  def check_commands
    assert_equal ["out\n", "err\n", 7], vprov("ssh", "a", "-c", "echo out; echo err >&2; exit 7").to_a
    bytes = Random.new(1).bytes(300_000)
    assert vprov!("ssh", "a", "-c", "cat", input: bytes).out.b == bytes
    assert_equal ["a  | hello", "b  | hello"], vprov!("exec", "--", "echo", "hello").out.lines(chomp: true).sort
    check_copies(bytes)
    assert_refused vprov("provision", "b", "--provision-with", "slow"), "timed out"
    assert_equal "ended", ask("b", 'grep -qs "State:.[^Z]" /proc/$(cat ~/pid)/status || echo ended')
  end

  def check_copies(bytes)
    write("out going/inner/bytes", bytes)
    2.times { vprov!("scp", "out going", "a:arrived") }
    vprov!("scp", "a:~/arrived/out*", "back")
    vprov!("download", "arrived/inner/bytes", "a")
    assert(%w[back/inner/bytes bytes].all? { File.binread("#{dir}/#{_1}") == bytes })
  end

  # The server that was started before must answer afterwards.
  def check_suspend
    return assert_refused(vprov("suspend", "b"), "cannot suspend") unless offers?("suspend")

    2.times { vprov!("suspend", "b") }
    assert_equal "running", states["a"]
    refute_includes ["running", stopped_word], states["b"]
    2.times { vprov!("resume", "b") }
    assert_equal "running", states["b"]
    assert_b_serves
  end

  # It is left for the restore to end.
  def check_cut
    return assert_refused(vprov("net", "cut", "a"), "no network faults") unless offers?("network faults")

    2.times { vprov!("net", "cut", "a") }
    @b_is_cut_off = true
    assert_b_serves if isolated_guests?
    vprov!("net", "heal") unless offers?("snapshots")
    @b_is_cut_off = false
  end

  # Unlike a cut, a loss is left to one end, so it is b that has to get it back.
  def check_faults_hold
    return yield unless offers?("network faults")

    vprov!("net", "loss", "a", "100", "--one-way")
    @b_is_cut_off = true
    yield
    2.times { vprov!("net", "heal") }
    @b_is_cut_off = false
    assert_b_serves if isolated_guests?
  end

  def check_halt_and_restore
    saved = vprov("snapshot", "save", "b", "before")
    offers?("snapshots") ? assert_equal(0, saved.status, saved.text) : assert_refused(saved, "snapshots")
    ask("b", "echo later >>~/got") if offers?("snapshots")
    2.times { vprov!("halt", "b") }
    assert_equal({ "a" => "running", "b" => stopped_word }, states)
    2.times { vprov!("snapshot", "restore", "b", "before", "--no-start") } if offers?("snapshots")
    vprov!("up")
    assert_b_is_set_up("host-b")
  end

  def check_reload
    write_cluster("renamed")
    vprov!("reload", "b")
    assert_b_is_set_up("renamed")
  end

  def check_reboot
    ask("b", "setsid sleep 601 >/dev/null 2>&1 </dev/null &") if isolated_guests?
    vprov!("provision", "b", "--provision-with", "restart")
    assert_empty ask("b", "grep -als 'sleep.60[1]' /proc/[0-9]*/cmdline; true") if isolated_guests?
    assert_b_is_set_up("renamed")
  end

  # If a guest can write to a folder that is closed on the host, that arrives even so.
  def check_destroy
    File.chmod(0o555, "#{dir}/shared")
    is_written = offers?("synced folders") && vprov("ssh", "a", "-c", "echo late >/shared/late").status.zero?
    vprov!("halt", "--force", "a")
    File.chmod(0o755, "#{dir}/shared")
    2.times { vprov!("destroy", "-f") }
    assert_equal is_written, File.exist?("#{dir}/shared/late")
  end

  # What holds after every start.
  def assert_b_is_set_up(hostname)
    assert_equal @got, ask("b", "cat ~/got")
    assert_equal VALUE, ask("b", "cat /shared/in") if offers?("synced folders")
    return unless isolated_guests?

    found = ask("b", "hostname; for name in a host-a; do getent ahostsv4 $name | head -n 1; done")
    assert_equal [hostname, @address, @address], found.lines.map { _1.split.first }
    return unless offers?("forwarded ports") || offers?("private networks")

    ask("b", "setsid #{SERVER} >/dev/null 2>&1 </dev/null &")
    assert_b_serves
  end

  def assert_b_serves
    if @b_is_cut_off
      assert_match(/timeout|timed out/, ask("a", IMPATIENT_CLIENT))
    elsif offers?("private networks")
      eventually("b's answer to a") { ask("a", CLIENT) == "served" }
    end
    return unless offers?("forwarded ports")

    ports = %w[a b].map { Integer(vprov!("port", _1, "--guest", "8000").out) }
    assert_equal 3, [@busy_port, *ports].uniq.size
    eventually("b's answer to the host") { answer_at(ports.last) == "served" }
  end

  def answer_at(port)
    TCPSocket.open("127.0.0.1", port, &:read)
  rescue Errno::ECONNRESET, Errno::ECONNREFUSED
    nil
  end
end
