# frozen_string_literal: true

require_relative "../support/fake_test"

# The limits in docs/state.md. Work that grew with the square of its input would run into the caps.
class LimitsTest < FakeTest
  def capped(*words, mebibytes: 400)
    run_program("sh", "-c", "ulimit -d #{mebibytes << 10} && ulimit -t 100 && exec \"$@\"", "sh", VPROV, *words)
  end

  def step(script, options = "")
    write("step.sh", "cd \"$VPROV_OUT\"\n#{script}")
    vagrantfile(%(config.stage(:make) { config.vm.provision("shell", path: "step.sh", #{options}) }))
  end

  def pass_on(json, options = "")
    step(%(cp "#{write('v.json', json)}" .), options)
    edit("\nend\n", <<~RUBY)
      ; config.stage(:use) do
        config.vm.provision "shell", inline: 'cp "$VPROV_IN/v" .; head -c 200000 v', inputs: { "v" => config.output(:make, "v.json") }
      end
      end
    RUBY
    capped("up", "--provision")
  end

  def test_endless_output_keeps_memory_flat
    size = Integer(ENV.fetch("PRINTED_BYTES", 150_000_000))
    step("yes #{'x' * 2000} | head -c #{size}; tr '\\0' y </dev/zero | head -c #{size}; echo; echo last")
    result = run_program("sh", "-c", 'ulimit -d 100000; "$0" up | tail -n 9 | cut -c -80', VPROV)
    assert_match(/\| last\n.*Done: 1 step/m, result.text)
    assert_operator File.size(Dir["#{env['XDG_STATE_HOME']}/vprov/*/logs/*/*"].fetch(0)), :<, 65 << 20
  end

  def test_a_large_output_passes_through_in_flat_memory
    step("[ -e big ] || { echo a >a; yes | head -c 120M >big; echo z >z; }")
    edit('"shell"', '"host"') # The fake provider holds a step's whole input.
    edit("\nend\n", <<~RUBY)
      ; config.stage(:use) do
        config.vm.provision "host", inline: 'cd "$VPROV_IN"; cat a z; cksum big', inputs: %w[a big z].to_h { |name| [name, config.output(:make, name)] }
      end
      end
    RUBY
    sum = `yes | head -c 120M | cksum`.strip
    2.times { assert_match(/\| a\n.*\| z\n.*\| #{sum} big$/, capped("up", "--provision", mebibytes: 100).text) }
    assert_equal sum, run_program("sh", "-c", 'ulimit -d 100000; "$0" output make big | cksum', VPROV).out.strip
    File.write(Dir["#{env['XDG_STATE_HOME']}/vprov/*/blobs/*"].max_by { File.size(_1) }, "n", 0)
    assert_refused vprov("provision", "--stage", "use"), "this stored value is damaged"
  end

  def test_too_many_outputs_or_bytes_are_refused
    step("for n in $(seq 1001); do : >$n; done")
    assert_refused capped("up"), "more than 1000 files"
    step("truncate -s 1T huge")
    assert_refused capped("up"), "more than 256 MiB"
    step("truncate -s 17M secret", "sensitive: true")
    assert_refused capped("up"), "more than 16 MiB"
  end

  def test_json_past_a_limit_is_refused
    assert_refused pass_on("[" * 1_000_000), "nested more than 100 deep"
    assert_refused pass_on("[#{'0,' * 2_000_000}0]"), "more than 2000000 values"
  end

  def test_wide_json_with_many_secrets_takes_linear_time
    count = 60_000
    json = JSON.generate("keys" => (1..count).to_h { ["key-#{_1}", "secret-#{_1}"] }, "list" => [{}] * count)
    result = pass_on(json, "sensitive: true")
    assert_equal 0, result.status, result.err
    assert json == File.read(guest_file("default", "v")), "the value has changed"
    refute_match(/secret-\d/, result.text)
  end

  def test_too_many_machines_are_refused
    vagrantfile(%(1.step { |number| config.vm.define "m\#{number}" }))
    assert_refused capped("validate"), "Vagrantfile:2", "at most 100000 machines"
  end
end
