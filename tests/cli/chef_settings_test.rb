# frozen_string_literal: true

require_relative "../support/fake_test"

# What `validate` and `config` make of Chef's settings. docker/chef runs them.
class ChefSettingsTest < FakeTest
  def test_cookbooks_count_wherever_they_are_on_the_workstation
    %w[metadata.rb recipes/default.rb shared/a/metadata.rb nodes/a.json ../other/metadata.rb ../notes/a].each { write(_1, "") }
    vagrantfile('config.vm.provision :chef_zero, cookbooks_path: ["..", [:vm, "/vagrant/shared"]], nodes_path: "nodes"')
    step = JSON.parse(vprov!("config").out).dig("machines", 0, "provisioners", 0)
    assert_equal ["#{@scratch}/other", "metadata.rb", "recipes", "shared"], step["watch"].sort

    vagrantfile('config.vm.provision :chef_solo, provisioning_path: "/vagrant", cookbooks_path: [:vm, "shared"]')
    assert_equal %w[shared], JSON.parse(vprov!("config").out).dig("machines", 0, "provisioners", 0, "watch")
  end

  def test_what_has_no_effect_gets_a_notice
    vagrantfile('config.vm.provision :chef_solo, synced_folder_type: "nfs", install: "false", run_list: "web"')
    text = vprov!("validate").text
    assert_match(/:2: chef_solo: the cookbooks_path .* is left out/, text)
    assert_includes text, "synced_folder_type has no effect"
    assert_includes text, 'install = "false" counts as true'
  end

  def test_mistakes_are_named_with_their_lines
    vagrantfile(<<~RUBY)
      config.vm.provision :chef_solo, environment: "dev", attempts: 0, custom_config_path: "gone.rb"
      config.vm.provision :chef_zero, environments_path: "gone"
      config.vm.provision :chef_client, arguments: config.address("default")
      config.vm.provision :chef_client, validation_key_path: "gone.pem", roles_path: "roles"
      config.vm.provision :chef_apply
    RUBY
    assert_refused vprov("validate"), ":2: chef_solo: environments_path is missing", ":2: chef_solo: attempts must be",
                   ":2: chef_solo: the custom_config_path",
                   ":3: chef_zero: the environments_path", ":3: chef_zero: nodes_path is missing",
                   ":4: chef_client: a reference in arguments", ":5: chef_client: chef_server_url is missing",
                   ":5: chef_client: the validation_key_path", ":5: unknown chef_client option 'roles_path'",
                   ":6: chef_apply: recipe is missing"
  end
end
