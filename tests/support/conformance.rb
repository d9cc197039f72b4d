# frozen_string_literal: true

# What every provider must do. The test class supplies `provider_lines`, `provider_name` and `stopped_word`.
module Conformance
  VALUE = "it's \"é\" $(id)"

  def states = JSON.parse(vprov!("status", "--json").out)["machines"].to_h { _1.values_at("name", "state") }
  def ask(machine, script) = vprov!("ssh", machine, "-c", script).out.chomp

  # One story, since a VM takes long to boot.
  def test_conformance
    write("data/value", VALUE)
    vagrantfile(<<~RUBY)
      #{provider_lines}
      %w[a b].each { |name| config.vm.define(name) { |machine| machine.vm.hostname = "host-\#{name}" } }
      config.stage :make, on: "a" do
        config.vm.provision "file", source: "data", destination: "/tmp/data"
        config.vm.provision "shell", inline: 'id -u >/tmp/uid; cp /tmp/data/value "$VPROV_OUT"'
      end
      config.stage :use, on: "b" do
        config.vm.provision "shell", privileged: false, env: { V: config.output(:make, "value"), A: config.address("a") },
          inline: 'printf "%s\\n" "$V" "$A" >>~/got'
        config.vm.provision "slow", type: "shell", inline: "echo $$ >/tmp/pid; exec sleep 600", timeout: 5, run: "never"
      end
    RUBY
    assert_equal({ "a" => "not_created", "b" => "not_created" }, states)
    vprov!("up", "--provider", provider_name)
    assert_equal({ "a" => "running", "b" => "running" }, states)
    check_steps
    check_commands
    check_restart
    vprov!("destroy", "-f")
    assert_equal ["not_created"], states.values.uniq
    assert_nothing_left
  end

  private

  def check_steps
    assert_equal "host-a 0", ask("a", "echo $(hostname) $(cat /tmp/uid)")
    value, address = ask("b", "cat ~/got").lines(chomp: true)
    assert_equal VALUE, value
    assert_equal [address] * 2, %w[a b].map { ask(_1, "getent ahostsv4 host-a").split.first }
    assert_refused vprov("provision", "b", "--provision-with", "slow"), "timed out"
    assert_equal "ended", ask("b", 'grep -qs "State:.[^Z]" /proc/$(cat /tmp/pid)/status || echo ended')
  end

  def check_commands
    assert_equal ["out\n", "err\n", 7], vprov("ssh", "a", "-c", "echo out; echo err >&2; exit 7").to_a
    bytes = Random.new(1).bytes(300_000)
    assert vprov!("ssh", "a", "-c", "cat", input: bytes).out.b == bytes
    assert_equal ["a  | host-a", "b  | host-b"], vprov!("exec", "--", "hostname").out.lines(chomp: true).sort
  end

  def check_restart
    got = ask("b", "cat ~/got")
    vprov!("halt", "b")
    assert_equal stopped_word, states["b"]
    vprov!("up")
    assert_equal got, ask("b", "cat ~/got")
    assert_equal got.lines.last, ask("b", "getent ahostsv4 a").split.first
  end
end
