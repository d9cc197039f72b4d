# frozen_string_literal: true

require "erb"
require "shellwords"
require "uri"
require_relative "../support/fake_test"

class SecretsTest < FakeTest
  # Each encoding changes it, and all of them leave "s3cret" or "t0ken" to be found.
  LISTED = %(s3cret,"t0ken" & <é>)
  ANY = /s3cret|t0ken/i

  def shown(*commands) = commands.map { |words| vprov(*words.shellsplit).text }.join
  def stored = Dir.glob("#{env['XDG_STATE_HOME']}/**/*").select { File.file?(_1) }.map { File.binread(_1) }.join
  def echoed(text) = vprov!("exec", "--", "echo", text).out[/\| (.*)/, 1]

  def test_a_listed_string_shows_in_no_format
    vagrantfile(<<~RUBY)
      word = #{LISTED.dump}; config.vagrant.sensitive = [word]
      config.vm.post_up_message = "log in with \#{word}"
      config.trigger.after(:up, name: word, info: word, warn: word) { |t| t.ruby { puts word; STDOUT.puts word } }
      config.stage("for \#{word}") { note(config, "x", "echo '\#{word}'", name: word) }
    RUBY
    text = shown("plan", "plan --format json", "plan --format dot", "plan --format mermaid", "config")
    make_fail("default x")
    text += shown("up --debug", "up --json", "up --machine-readable", "up --color")
    mend
    text += vprov!("up").text + shown("status", "status --json", "logs", "logs --machine-readable",
                                      "status #{LISTED.shellescape}", "destroy -f")
    refute_match ANY, text
    ["log in with *****", "> *****", "| *****", "for *****: done"].each { assert_includes text, _1 }
  end

  def test_what_ruby_prints_is_masked
    vagrantfile(<<~'RUBY')
      puts "early s3cret"
      config.vagrant.sensitive = ["s3cret"]
      config.vagrant.sensitive << 'a#$t0ken'
      p 'a#$t0ken'; warn "s3cret"; print "cut s3"; $stdout.flush; sleep 0; $stdout.write "cret\n"
      raise "failed on s3cret" if ENV["FAIL"]
    RUBY
    result = vprov("validate", env: { "FAIL" => "1" })
    assert_refused result, "early *****", "cut *****", "failed on *****"
    refute_match ANY, result.text + vprov!("validate").text
  end

  def test_an_apply_block_cannot_print_a_secret_or_what_it_makes_of_it
    vagrantfile(<<~'RUBY')
      config.stage(:make) { note(config, "made", 'printf "s3%s" cret >$VPROV_OUT/t', sensitive: true) }
      loud = config.output(:make, "t").apply { |t| puts "got #{t} for #{t.upcase}"; t.upcase }
      config.stage(:use) { note(config, "used", env: { T: loud }) }
    RUBY
    text = vprov!("up").text
    assert_includes text, "got ***** for *****"
    refute_match ANY, text
  end

  def test_a_value_is_masked_as_the_shell_expands_it
    values = ["s3cret$x-t0ken", "s3cret$$t0ken", "s3cret${x}t0ken", "ab`t0ken`s3cret", "s3\\\\cret", "s3\\$cret"]
    vagrantfile(<<~RUBY)
      config.vagrant.sensitive = ["listed$x-t0ken"]
      config.vm.provision "shell", inline: 'echo "$A"', env: { A: "listed$x-t0ken" }
      #{values.inspect}.each do |value|
        config.vm.provision "shell", inline: 'printf "is %s\\n" "$A"', env: { A: value }, sensitive: true
      end
      note(config, "kept", 'echo "$A" >>"$JOURNAL"', env: { A: "$VPROV_MACHINE-path" }, sensitive: true)
    RUBY
    text = vprov!("up").text + vprov!("logs").text
    refute_match(/cret|t0ken/, text)
    assert_match(/\| is \*{5}$/, text)
    assert_equal "default-path", journal.last
  end

  def test_arguments_and_inputs_are_secrets_in_steps_and_hooks
    vagrantfile(<<~'RUBY')
      note(config, "early", "echo s3cret-1 s3cret-2 s3cret 3 s3cret-4 s3cret-5")
      config.stage :work do
        note(config, "a", args: ["s3cret-1"], inputs: { f: "s3cret-2" }, sensitive: true)
        note(config, "b", args: "--pw='s3cret 3'", sensitive: true)
      end
      config.on_error(:work) { note(config, "c", env: { A: "s3cret-4" }, sensitive: true) }
      config.on_destroy(:work) { note(config, "d", env: { A: "s3cret-5" }, sensitive: true) }
    RUBY
    assert_includes vprov!("up").out, "| #{(['*****'] * 5).join(' ')}\n"
  end

  def test_a_triggers_script_can_be_sensitive
    vagrantfile(<<~'RUBY')
      script = { inline: 'echo "is $A $1"', env: { A: "s3cret" }, args: "t0ken", sensitive: true }
      config.trigger.after(:up) { |trigger| trigger.run_remote = script }
    RUBY
    text = vprov!("up").text
    assert_includes text, "| is ***** *****\n"
    refute_includes text, "no effect"
  end

  def test_an_old_secret_stays_masked_until_the_last_machine_goes
    vagrantfile(<<~'RUBY')
      config.vagrant.sensitive = ["s3cret-listed"]
      config.stage(:make) { note(config, "x", 'echo "$A-made" | rev >$VPROV_OUT/t', env: { A: "terc3s" }, sensitive: true) }
    RUBY
    vprov!("up")
    edit("terc3s", "another")
    edit('"s3cret-listed"', "")
    synced
    old = "s3cret-listed terc3s edam-s3cret"
    assert_equal "***** ***** *****", echoed(old)
    write("Vagrantfile", "raise 's3cret-listed'")
    refute_match ANY, vprov!("status").text
    File.delete("#{dir}/Vagrantfile")
    assert_equal "***** ***** *****", echoed(old)
    vprov!("destroy", "-f")
    refute_match(/s3cret|terc3s/n, stored)
  end

  def test_the_outputs_of_a_failed_attempt_are_secrets
    vagrantfile(%(note(config, "x", 'echo terc3s | rev | tee "${VPROV_O:-$(env | sed -n s/^VPROV_OU.=//p)}/t"; false', sensitive: true)))
    refute_match ANY, vprov("up").text
    assert_equal "*****", echoed("s3cret")
  end

  def test_passwords_are_masked_but_not_that_of_every_box
    vagrantfile(<<~RUBY)
      config.vm.define("a") { |a| a.ssh.password = "vagrant" }
      config.vm.define("b") { |b| b.ssh.password = "s3cret" }
      config.vm.provider("docker") { |docker| docker.password = "t0ken" }
      note(config, "x", "echo vagrant s3cret t0ken ftp://ann:p@ss@host:21/a@b")
    RUBY
    assert_includes vprov!("up").out, "| vagrant ***** ***** ftp://ann:*****@host:21/a@b\n"
  end

  def test_a_steps_values_do_not_garble_names_and_addresses
    vagrantfile(<<~RUBY)
      machines(config, "server")
      note(config, "x", env: { NAME: "server", COUNT: 1, AT: config.address("server") }, sensitive: true)
    RUBY
    assert_includes vprov!("up").out, "Done: 1 step"
    machine = JSON.parse(vprov!("status", "--json").out)["machines"].first
    assert_match(/\Aserver 192\.0\.2\.\d+\z/, machine.values_at("name", "address").join(" "))
  end

  def test_a_message_that_shortens_a_value_masks_it_first
    vagrantfile(%(config.vagrant.sensitive = [long = "s3cret" * 20]
                  config.vm.provision "ansible", playbook: "Vagrantfile", host_vars: long))
    assert_refused vprov("validate"), 'host_vars must be Hash, not "*****"'
  end

  def test_colour_does_not_cut_a_secret
    vagrantfile(%(config.vagrant.sensitive = ["s3cret"]; note(config, "x", "echo is s3cret | grep --color=always 3c")))
    assert_includes vprov!("up").out, "| is *****\n"
  end

  def test_the_list_that_0_2_0_stored_with_a_machine_is_read
    vagrantfile('note(config, "x")')
    vprov!("up")
    file = Dir["#{env['XDG_STATE_HOME']}/vprov/*/machines/default/machine.json"].first
    state = JSON.load_file(file)
    (state["instance"]["spec"]["vm"]["values"] ||= []) << ["sensitive", ["s3cret"], "Vagrantfile:2"]
    File.write(file, JSON.generate(state))
    assert_empty synced
    vprov!("reload")
    assert_equal "*****", echoed("s3cret")
  end

  def test_a_secret_is_masked_in_its_usual_encodings
    secret = "p@ss w/örd~?>(1)"
    forms = ["", "a:", "ann:"].product(["", "\n", "&b"]).map { |head, tail| ["#{head}#{secret}#{tail}"].pack("m0") }
    forms += [forms.first.tr("+/", "-_"), URI.encode_www_form_component(secret), ERB::Util.url_encode(secret)]
    forms += ['p@ss w/\u00f6rd~?>(1)', 'p@ss w\/\u00f6rd~?>(1)', 'p@ss w/örd~?\u003e(1)', 'p@ss\ w/örd~\?\>\(1\)',
              "a b=c$d".shellescape, "assigned"]
    long = "0123456789abcdefghij" * 9
    write("forms", "#{forms.join("\n")}\n")
    vagrantfile(%(note(config, "x", 'cat #{dir}/forms; echo "$B" | base64', env: { A: #{secret.dump}, B: "#{long}" }, inputs: { c: "a b=c$d", d: "A=1\\nB=assigned" }, sensitive: true)))
    lines = (vprov!("up").out + vprov!("logs").out).scan(/\| (.*)/).flatten
    assert_equal 2 * (forms.size + 4), lines.size
    assert_empty lines.grep_v(/\A.{0,6}\*{5}.{0,6}\z/)
  end

  def test_what_a_child_of_the_vagrantfile_prints_is_masked
    vagrantfile(<<~'RUBY')
      config.vagrant.sensitive = ["s3cret"]
      raise "status" if system("echo one s3cret; printf 'two s3' >&2; sleep 0.3; printf 'cret\\377\\n' >&2; exit 3") || $?.exitstatus != 3
      raise "output" unless `yes s3cret | head -n 30000 >&2; echo s3cret` == "s3cret\n"
      IO.popen("cat", "w") { |child| child.write("fed s3cret\n" * 30_000) }
      system("(until [ -e go ]; do sleep 0.1; done; echo late s3cret && touch survived) &")
      config.trigger.after(:up) { |trigger| trigger.ruby { system("printf 'three s3cret'") } }
    RUBY
    text = vprov!("up").text.scrub
    refute_match ANY, text
    ["one *****\ntwo *****", "three *****"].each { assert_includes text, _1 }
    assert_equal 30_000, text.lines.count("*****\n")
    assert_equal 30_000, text.lines.count("fed *****\n")
    write("go", "")
    eventually("the server") { File.exist?("#{dir}/survived") }
  end

  def test_a_childs_question_is_shown_although_its_end_could_start_a_secret
    vagrantfile(<<~'RUBY')
      config.vagrant.sensitive = %w[example-token s3cret]
      system("printf 'Press Enter to continue'; read line; printf ' s3cre'; sleep 0.2; printf t; sleep 0.2; echo")
      config.vagrant.sensitive << "tail"
      system("printf s3cret; sleep 0.2; echo")
    RUBY
    Open3.popen2e(env, VPROV, "validate", chdir: dir) do |input, output, _validate|
      assert output.wait_readable(60), "the question is held back"
      assert_equal "Press Enter to continu", output.readpartial(100)
      input.close
      assert_match(/\Ae \*{5}\n\*{5}\n/, output.read)
    end
  end

  def test_a_secret_that_a_tests_own_command_makes_is_masked_at_once
    vagrantfile(<<~'RUBY')
      config.vagrant.sensitive = "s3cret"
      config.stage(:make) { note(config, "made", 'echo "t0ken-$$" >$VPROV_OUT/t', sensitive: true) }
      config.test("as s3cret") { config.vm.provision "host", inline: 'vprov provision; echo "is $(vprov output make t)"; false' }
    RUBY
    result = vprov("test", "--junit", "report.xml")
    assert_refused result, "| is *****"
    refute_match ANY, result.text + File.read("#{dir}/report.xml")
  end
end
