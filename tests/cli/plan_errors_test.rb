# frozen_string_literal: true

require_relative "../support/fake_test"

class PlanErrorsTest < FakeTest
  STEP = 'config.vm.provision "shell", inline: "true"'

  def assert_rejected(body, *parts)
    vagrantfile(body)
    assert_refused vprov("up"), *parts
    assert_empty engine
    refute_path_exists "#{dir}/.vagrant"
  end

  def test_unknown_names_get_the_nearest_one
    assert_rejected "config.stage(:install) { #{STEP} }\nconfig.after(:instal) { #{STEP} }",
                    "Vagrantfile:3: unknown stage, machine or group 'instal'", "Did you mean 'install'?"
    assert_rejected "config.stage(:one) { #{STEP}, env: { X: config.output(:tow, 'x') } }\nconfig.stage(:two) {}",
                    "Vagrantfile:2: unknown stage 'tow'", "Did you mean 'two'?"
    assert_rejected "config.on_destroy(:nope) { #{STEP} }", "Vagrantfile:2: unknown stage 'nope'"
  end

  def test_a_cycle_of_stages_is_printed
    assert_rejected "config.stage(:a, after: :b) { #{STEP} }\nconfig.stage(:b) { #{STEP} }",
                    "'a' waits for 'b' (Vagrantfile:2)", "'b' is listed after 'a' (Vagrantfile:3)"
  end

  def test_a_cycle_through_a_boot_or_a_value_is_printed
    assert_rejected "config.vm.define 'a', after: :one\nconfig.stage(:one) { #{STEP} }",
                    "cycle", "the boot of 'a' (Vagrantfile:2)", "a step on 'a' (Vagrantfile:3)"
    assert_rejected "config.stage(:one) { #{STEP}, env: { X: config.output(:one, 'x') } }", "cycle", "Vagrantfile:2"
  end

  def test_a_machine_with_staged_steps_cannot_be_waited_for
    assert_rejected "machines(config, 'a', 'b')\nconfig.stage(:one, on: 'a') { #{STEP} }\n" \
                    "config.after('a', on: 'b') { #{STEP} }", "Vagrantfile:4", "Name one of its stages: one"
  end

  def test_a_leading_step_cannot_read_outputs
    assert_rejected "#{STEP}, env: { X: config.output(:one, 'x') }\nconfig.stage(:one) { #{STEP} }",
                    "Vagrantfile:2: this step runs before all stages"
  end

  def test_a_quorum_must_be_reachable
    assert_rejected "machines(config, 'a', 'b')\nconfig.stage(:one, quorum: 3) { #{STEP} }",
                    "Vagrantfile:3: the stage 'one' can never reach its quorum of 3", "(a, b)"
  end

  def test_all_problems_come_at_once
    write("utf16.sh", "\uFEFFtrue".encode("UTF-16LE"))
    assert_rejected "config.vm.provider('fake') { |f| f.imgae = 'x' }\nconfig.after(:x) { #{STEP} }\n" \
                    "config.vm.provision 'shell', path: 'gone.sh'\nconfig.vm.provision 'shell', path: 'utf16.sh'",
                    "Did you mean 'image'?", "Vagrantfile:3", "Vagrantfile:4", /Vagrantfile:5.*UTF-16/
  end

  def test_a_machine_that_vagrant_has_created_stops_up
    vagrantfile("machines(config, 'a', 'b')")
    write(".vagrant/machines/b/libvirt/id", "1234")
    assert_refused vprov("up"), "vagrant destroy b", "VAGRANT_DOTFILE_PATH"
    assert_empty engine
    vprov!("up", env: { "VAGRANT_DOTFILE_PATH" => ".vprov" })
  end

  def test_mistyped_commands_options_and_machines_get_a_suggestion
    vagrantfile("machines(config, 'server', 'client')")
    assert_refused vprov("destory"), "Did you mean 'destroy'?"
    assert_refused vprov("up", "--provsion"), "Did you mean '--provision'?"
    assert_refused vprov("up", "sever"), "Did you mean 'server'?"
    assert_refused vprov("up", "/x/"), "no machine matches"
    assert_refused vprov("ssh"), "server, client"
  end
end
