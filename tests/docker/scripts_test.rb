# frozen_string_literal: true

require_relative "../support/script_guests"

class ScriptsTest < ScriptGuestsTest
  def test_steps_exec_and_ssh_run_in_a_login_shell_whatever_its_profiles_do
    profile = "echo chatter; read -r eaten; mesg n; PATH=/mine:/usr/bin:/bin; export SYSTEM=yes"
    report = 'echo "$SYSTEM $OWN $PATH" >>/tmp/seen'
    guests(shell("echo '#{profile}' >>/etc/profile; touch /tmp/seen; chmod 666 /tmp/seen") +
           [true, false].map do |root|
             shell("echo 'export OWN=yes' >>~/.profile", privileged: root) + shell(report, privileged: root)
           end.join)
    refute_match(/\| chatter/, vprov!("up").text)
    vprov!("exec", "--", report)
    MACHINES.each do |machine|
      assert_equal "input\n", vprov!("ssh", machine, "-c", "#{report}; cat", input: "input\n").out
      assert_equal 1, vprov("ssh", machine, "-c", "pgrep -f 'not running'").status unless machine == "busybox"
      start = machine == "sshd" ? "yes yes /mine:/usr/bin:/bin" : "yes yes /mine:/opt/image:/usr/bin:/bin"
      assert_equal [start] * 4, inside("cat /tmp/seen", machine).lines.map { _1[0, start.size] }
    end

    everywhere("echo 'exit 0' >>/etc/profile")
    guests(shell("touch /ran; exit 3"))
    assert_refused vprov("provision"), "without the profiles", "status 3"
    assert_everywhere "/ran", "ls /ran"
  end

  def test_the_configured_shell_runs_the_step_or_the_step_fails
    step = shell('echo "by $CHOSEN $1"', args: "'an argument'")
    guests("config.ssh.shell = %(sh -c 'CHOSEN=me exec sh')\n#{step}")
    assert_equal 3, vprov!("up").text.scan("by me an argument").size
    assert_equal "me input", vprov!("ssh", "sshd", "-c", 'echo "$CHOSEN $(cat)"', input: "input").out.chomp
    guests("config.ssh.shell = 'true'\n#{step}")
    assert_refused vprov("provision"), "ended before it ran the command"
  end

  def test_each_step_gets_roots_home_and_groups_as_they_are_and_nothing_else_of_the_last
    changes = ["export LEFT=over; cd /tmp", "printf crew:x:4711:root >>/etc/group",
               "sed -i '/^root:/s|:/root:|:/tmp:|' /etc/passwd", "[ ! -x /bin/bash ] || ln -sf bash /bin/sh"]
    report = shell('echo "$LEFT$PWD $(id -G) $HOME $WORD" >>/seen', env: { "WORD" => "it's é" })
    guests(changes.map { shell(_1, reset: _1.include?("bash")) + report }.join)
    vprov!("up", "debian", "busybox")
    seen = ["/ 0 /root", "/ 0 4711 /root", "/ 0 4711 /tmp", "/ 0 4711 /tmp"].map { "#{_1} it's é" }.join("\n")
    assert_equal [seen] * 2, everywhere("cat /seen", %w[debian busybox])
  end

  def test_a_value_keeps_bytes_that_are_no_text_where_sh_is_bash
    write("value", (1..255).map { [_1, 10, _1, 1, 39, _1, 127].pack("C*") }.join)
    docker_vagrantfile('docker.env = { "LANG" => "C.UTF-8" }', <<~RUBY, image: "lab/debian")
      config.stage(:a) { #{shell('cp /vagrant/value $VPROV_OUT; ln -sf bash /bin/sh', reset: true)} }
      config.stage(:b) do
        [0, 9000].each do |padding|
          config.vm.provision "shell", inline: 'printf %s "$V" | cmp - /vagrant/value && echo "the" same' + " " * padding,
                                       env: { "V" => config.output(:a, "value") }
        end
      end
    RUBY
    assert_equal 2, vprov!("up").text.scan("| the same").size
  end

  def test_upload_path_spares_whatever_is_there
    write("kept", "precious")
    File.symlink("kept", "#{dir}/link")
    everyones = "chmod 777 /vagrant; echo theirs >/tmp/vagrant-shell"
    paths = %w[/vagrant /vagrant/ /vagrant/kept /vagrant/link /new/folder/script]
    guests(shell(everyones, upload_path: "/first") + paths.map { shell('echo "in ${0%/*}."', upload_path: _1) }.join +
           shell("echo 'the tool' >/tool", upload_path: "/tool") + shell("echo in $((6 * 7)).", privileged: false))
    text = vprov!("up").text
    assert_equal({ "/vagrant" => 12, "/new/folder" => 3, "42" => 3 }, text.scan(/\| in (\S+)\.$/).flatten.tally)
    assert_equal [%w[.vagrant Vagrantfile kept link], "precious"], [Dir.children(dir).sort, File.read("#{dir}/link")]
    assert_everywhere "the tool\ntheirs", "cat /tool /tmp/vagrant-shell; ls -A /new/folder"
  end

  def test_outputs_are_stored_or_the_step_fails
    wipe = "find /tmp /var/tmp -mindepth 1 -delete 2>/dev/null; mount -t tmpfs none /tmp 2>/dev/null"
    guests("config.stage(:a) { #{shell("echo tok >$VPROV_OUT/token; #{wipe}; true")} }")
    vprov!("up")
    assert_equal %w[tok] * 3, MACHINES.map { vprov!("output", "a", "token", "--from", _1).out.chomp }
    inside("umount /tmp", "debian")

    { "rm -r $VPROV_OUT" => %w[busybox removed], "mkdir $VPROV_OUT/sub" => ["busybox", "sub is not a file"],
      "mount --bind /vagrant $VPROV_OUT" => %w[debian covered],
      "sudo install -m 600 /etc/hosts $VPROV_OUT/root" => ["sshd", "root cannot be read"],
      "sudo install -D /etc/hosts $VPROV_OUT/roots/file" => ["sshd", "roots is not a file"] }.each do |script, (name, why)|
      guests("config.stage(:a) { #{shell("echo new >$VPROV_OUT/token; #{script}", privileged: false)} }")
      assert_refused vprov("provision", name), why
      assert_equal "tok", vprov!("output", "a", "token", "--from", name).out.chomp
    end
    assert_no_scratch
  end

  def test_a_full_disk_fails_the_step
    docker_vagrantfile("docker.create_args = %w[--read-only --tmpfs /tmp:size=256k]",
                       "config.stage(:a) { #{shell('cat /dev/zero >/tmp/all; echo tok >$VPROV_OUT/token; true')} }")
    assert_refused vprov("up"), "the disk is full"
  end

  def test_a_step_that_ends_badly_leaves_nothing_and_the_next_ones_run
    script = <<~SH
      echo x >>/tries; (trap '' TERM; sleep 701) &
      case $(wc -l </tries) in 1) kill 0 ;; 2) kill -9 0 ;; 3) sleep 702 ;; esac; kill -9 $!
    SH
    guests(shell(script.sub("(trap '' TERM; sleep 701)", "(trap '' TERM; exec sleep 701)"),
                 retries: 3, timeout: 3, inputs: { "key" => "secret" }) + shell("true", privileged: false))
    vprov!("up")
    assert_everywhere "4", "wc -l </tries"
    assert_empty(MACHINES.flat_map { docker("top", container(_1)).scan(/sleep 70\d/) })
    assert_no_scratch
  end

  def test_what_a_stopped_container_had_of_a_step_goes_when_the_step_resumes
    guests(shell("touch /began; until [ -e /vagrant/go ]; do sleep 0.1; done", inputs: { "key" => "secret" }))
    vprov!("up", "--no-provision")
    run = Thread.new { vprov("provision") }
    eventually("the steps") { everywhere("ls /began 2>/dev/null || true").none?(&:empty?) }
    docker("kill", *owned("container"))
    assert_refused run.value
    write("go", "")
    vprov!("up")
    assert_no_scratch
  end

  def test_a_server_in_the_background_outlives_its_step_whatever_it_prints
    server = "(until [ -e /go ]; do sleep 0.1; done; head -c 9000000 /dev/zero && echo more >&2 && touch /done) &"
    guests(shell("#{server} echo last $((6 * 7))"))
    assert_equal 3, vprov!("up").text.scan("last 42").size
    everywhere("touch /go")
    eventually("the servers") { everywhere("ls /done 2>/dev/null || true").none?(&:empty?) }
  end

  def test_exec_passes_its_input_on_and_ends_with_its_reader_or_ctrl_c
    guests
    vprov!("up")
    assert_equal 3, vprov!("exec", "--", "wc -c", input: "\0x" * 500_000).out.scan("1000000").size
    { 141 => ->(output, _) { output.close }, 130 => ->(_, pid) { Process.kill("INT", pid) } }.each do |status, stop|
      Open3.popen3(env, VPROV, "exec", "--", "head -n 1; sleep 703", chdir: dir) do |input, output, _error, command|
        input.puts "live"
        3.times { assert_match(/live$/, output.gets) }
        stop.call(output, command.pid)
        assert_equal status, command.value.exitstatus
      end
      assert_empty(MACHINES.flat_map { docker("top", container(_1)).scan("sleep 703") })
    end
    assert_no_scratch
  end

  def test_a_scripts_line_in_etc_hosts_wins_and_stays
    lines = ["10.9.8.7 busybox  # mine", "127.0.1.1 debian"]
    guests(shell("printf '%s\\n' #{lines.shelljoin} >>/etc/hosts") + shell("grep -E 'busybox|debian' /etc/hosts >/seen"))
    vprov!("up")
    assert_everywhere lines.join("\n"), "cat /seen"
    vprov!("reload", "debian")
    assert_equal lines.join("\n"), inside("grep -E 'busybox|debian' /etc/hosts", "debian")
    vprov!("exec", "debian", "--", 'text=$(grep -v mine /etc/hosts); echo "$text" >/etc/hosts')
    assert_includes inside("ip -4 addr", "busybox"), "inet #{inside('getent hosts busybox', 'debian').split.first}/"
  end

  def test_pty_satisfies_requiretty
    bytes = Random.new(1).bytes(100_000)
    write("data", bytes)
    server = "(until [ -e /go ]; do sleep 0.1; done; echo speaks && touch /done) &"
    sshd_vagrantfile("config.ssh.pty = true; config.vm.provision 'file', source: 'data', destination: 'data'\n" \
                     "config.stage(:a) { #{shell('sudo cp data $VPROV_OUT/data', privileged: false)} }\n" +
                     shell("sudo id -un; #{server}"), prepare: "echo 'Defaults requiretty' >/etc/sudoers.d/tty")
    assert_includes vprov!("up").text, "| root"
    assert_equal bytes, vprov!("output", "a", "data").out.b
    inside("touch /go")
    eventually("the server") { inside("ls /done 2>/dev/null || true") == "/done" }
  end
end
