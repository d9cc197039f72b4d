# frozen_string_literal: true

require_relative "../support/stand_in_test"

class ChefTest < StandInTest
  FILES = { "cookbooks/web/recipes/default.rb" => "log 'a'\n", "my site/db/metadata.rb" => "name 'db'\n",
            "roles/base.json" => "{}\n", "bags/users/ann.json" => '{"password": "item-S3CRET"}', "envs/dev.json" => "{}\n",
            "nodes/other.json" => "{}\n", "bag.key" => "bag-S3CRET\n\0\xFF", "validator.pem" => "validator-S3CRET\n",
            "own.rb" => "ssl_verify_mode :verify_peer\n" }.freeze
  CLIENT = 'chef_server_url: "https://127.0.0.1:9/organizations/lab", validation_key_path: "validator.pem"'

  def setup
    super
    write_all(FILES)
  end

  # Spacing, and the order of directives, mean nothing to Chef.
  def essence(call)
    files = call.files.to_h do |path, text|
      next [path, text] unless path.match?(/(solo|client)\.rb\z/)

      [path, text.lines.map { |line| line.split.join(" ") }.reject(&:empty?).sort]
    end
    { **call.to_h.slice(:program, :arguments, :user, :variable), files: files }
  end

  # The container goes with the machine, so it writes its calls to the project.
  def keep_calls(id) = docker("exec", id, "ln", "-sf", "/vagrant/calls", "/calls")
  def kept_calls = parse_calls(File.read("#{dir}/calls")).tap { File.delete("#{dir}/calls") }

  def test_the_same_files_and_commands_arrive_as_under_vagrant
    stand_in_vagrantfile(<<~RUBY, sshd: true)
      config.vm.hostname = "web"
      config.vm.provision :chef_apply, recipe: %(log "it's \\\#{1}"), log_level: "warn", version: "18.1", channel: "current",
        omnibus_url: "#{CLOSED_PORT}", installer_download_path: "/var/tmp"
      config.vm.provision "main", type: :chef_solo, run_list: %w[recipe[first]], json: { a: 1, b: { c: 1 } }
      config.vm.define "default" do |machine|
        machine.vm.provision "main", type: :chef_solo do |chef|
          chef.cookbooks_path = ["cookbooks", "my site", "gone", [:vm, "/opt/cookbooks"]]
          chef.roles_path = "roles"
          chef.data_bags_path = "bags"
          chef.environments_path = "envs"
          chef.environment = "dev"
          chef.add_recipe "web"
          chef.add_recipe "recipe[db::server]"
          chef.add_role "base"
          chef.json = { b: { root_password: "json-S3CRET", list: [:é, nil, 1.5] } }
          chef.encrypted_data_bag_secret_key_path = "bag.key"
          chef.custom_config_path = "own.rb"
          chef.http_proxy = "#{CLOSED_PORT}"
          chef.http_proxy_pass = "proxy-S3CRET"
          chef.binary_env = "GIVEN='a b'"
          chef.binary_path = "/usr/bin"
          chef.arguments = "--why-run -L '/my log'"
          chef.formatter = "doc"
          chef.legacy_mode = chef.verbose_logging = true
        end
        machine.vm.provision :chef_zero, nodes_path: "nodes", roles_path: "roles", provisioning_path: "/tmp/zero",
          install: false, node_name: "zero", file_cache_path: "/var/cache/chef", run_list: %w[web]
        machine.vm.provision :chef_client, #{CLIENT}, provisioning_path: "/tmp/client", environment: "dev",
          validation_client_name: "lab", client_key_path: "/etc/lab/key.pem", delete_node: true, delete_client: true
      end
    RUBY
    expected = calls_under_vagrant { |id| keep_calls(id) } + kept_calls
    printed = vprov!("up").text
    actual = calls
    assert_empty inside("find /tmp -name '*secret_key'")
    assert_equal %w[vagrant] * 3, inside("stat -c %U /tmp/zero /var/cache/chef /var/chef/backup").split
    keep_calls(container)
    assert_no_secret actual, printed
    vprov!("destroy", "-f")
    actual += kept_calls
    assert_empty actual.flat_map(&:public).grep(/(\.pem|_key|dna\.json|solo\.rb|client\.rb)\z/)

    # vprov leaves the package manager alone if curl is there, and writes no directive for a folder that is not given.
    assert_equal ["#{CLOSED_PORT}/install.sh"] * 2, (expected + actual).select { _1.program == "curl" }.map { _1.arguments.last }
    refute_includes actual.map(&:program), "apt-get"
    expected, actual = [expected, actual].map { |all| all.reject { |call| call.line.match?(/\A(curl|apt-get)|--version/) } }
    assert expected[3].files["/tmp/zero/client.rb"].sub!("data_bag_path []", "")
    # Vagrant repeats the outer run list when it merges, which Chef overlooks.
    assert expected[2].files["/tmp/vagrant-chef/dna.json"].sub!(%(    "recipe[first]",\n), "")

    assert_equal %w[installer chef-apply chef-solo chef-client chef-client knife knife], expected.map(&:program)
    expected.zip(actual) { |model, call| assert_equal essence(model), essence(call) }
    assert_equal expected.size, actual.size
  end

  def test_sync_follows_attributes_and_files_and_a_failed_run_fails
    stand_in_vagrantfile(<<~'RUBY')
      config.vm.hostname = "web"
      config.stage(:init) { config.vm.provision "shell", sensitive: true, inline: 'echo S3""CRET-made >"$VPROV_OUT/word"' }
      config.after :init do
        config.vm.provision :chef_zero, nodes_path: "nodes", roles_path: "roles", data_bags_path: "bags", attempts: 2,
          environments_path: "envs", json: { port: 80, word: config.output(:init, "word") }, run_list: %w[web]
      end
    RUBY
    printed = vprov!("up").text
    first = calls
    assert_no_secret first, printed
    assert_equal "S3CRET-made\n", JSON.parse(first.last.files["/tmp/vagrant-chef/dna.json"])["word"]
    assert_equal([%({"saved": true}\n), "{}\n"], %w[web other].map { |name| File.read("#{dir}/nodes/#{name}.json") })
    synced = -> { vprov!("sync", "--yes") && calls }
    assert_empty synced.call

    edit("port: 80", "port: 81")
    assert_equal 81, JSON.parse(synced.call.last.files["/tmp/vagrant-chef/dna.json"])["port"]
    %w[cookbooks/web/recipes/default.rb roles/base.json bags/users/ann.json envs/dev.json].each do |name|
      File.rename("#{dir}/#{name}", "#{dir}/#{name}.new")
      assert_equal 1, synced.call.last.files.keys.grep(/#{File.basename(name)}/).size
    end

    reply("chef-client", 0, "[now] FATAL: a recipe's own words")
    vprov!("provision")
    reply("chef-client", 0, "Chef Infra Client failed. 0 resources updated")
    calls
    assert_refused vprov("provision"), "could not complete its run (it exited with 0, but said: Chef Infra Client failed."
    assert_equal %w[chef-client chef-client], calls.map(&:program)
    reply("chef-client", 172, "Chef Infra Client cannot execute without accepting the license")
    assert_refused vprov("provision"), "(status 172)", "--chef-license accept"
  end

  def test_each_step_masks_a_shared_data_bag_and_deletes_only_its_own_node
    write("bags/users/ann.json", %(\u{feff}{\r\n"password": "item-S3CRET"}\r\n))
    stand_in_vagrantfile(<<~RUBY)
      config.vm.provision :chef_solo, data_bags_path: [:vm, "/vagrant/bags"], run_list: "role[base]"
      config.vm.provision :chef_client, #{CLIENT}, node_name: "goes", delete_node: true
      config.vm.provision :chef_client, #{CLIENT}, node_name: "stays", client_key_path: "/etc/other.pem"
    RUBY
    reply("chef-solo", 0, "+ item-S3CRET")
    printed = vprov!("up").text
    made = calls
    assert_no_secret made, printed
    assert_equal({ "run_list" => ["role[base]"] }, JSON.parse(made[-3].files["/tmp/vagrant-chef/dna.json"]))
    keep_calls(container)
    vprov!("destroy", "-f")
    assert_equal([%w[goes goes]], kept_calls.map { [_1.arguments[2], _1.files[_1.arguments[4]][/node_name "(.*)"/, 1]] })
  end

  def test_a_cached_run_leaves_no_node_and_no_key
    stand_in_vagrantfile(<<~RUBY)
      config.stage :base, cache: true do
        config.vm.provision :chef_zero, nodes_path: "nodes", node_name: "other", run_list: %w[web]
        config.vm.provision :chef_client, #{CLIENT}, delete_client: true
      end
    RUBY
    vprov!("up")
    zero, _, knife = calls.last(3)
    assert_equal(%w[default.rb], zero.files.keys.grep(/cookbooks|nodes/).map { |path| File.basename(path) })
    assert_match(/\Aknife client delete vagrant-/, knife.line)
    assert_empty inside("find /etc/chef /var/lib/vprov /tmp/vagrant-chef -name client.pem -o -name validation.pem -o -name node_name")
    assert_equal %w[other.json], Dir.children("#{dir}/nodes")
  end

  def test_destroy_deletes_the_node_of_a_halted_machine_and_goes_on_without_the_server
    stand_in_vagrantfile("config.vm.provision :chef_client, #{CLIENT}, delete_node: true")
    assert_match "The certificate of 127.0.0.1 is not checked", vprov!("up").text
    name = calls.last.files["/tmp/vagrant-chef/client.rb"][/^node_name "(vagrant-\h{8})"/, 1]
    write(".chef/trusted_certs/127_0_0_1.crt", "certificate")
    refute_match "not checked", vprov!("sync", "--yes").text
    trusted = calls.last.files["/tmp/vagrant-chef/client.rb"][/^ssl_verify_mode :verify_peer\ntrusted_certs_dir "(.*)"/, 1]
    assert_equal "certificate", inside("cat #{trusted}/127_0_0_1.crt")
    inside("rm /tmp/vagrant-chef/client.rb /tmp/vagrant-chef/.vprov-client.rb")
    keep_calls(container)
    vprov!("halt", "--force")
    reply("knife", 100, "no answer")
    said = vprov!("destroy", "-f").text
    assert_includes said, "The node #{name} may still be on the Chef server"
    refute_match "S3CRET", said
    deleted = kept_calls
    assert_equal ["knife node delete #{name} --config /tmp/vagrant-chef/client.rb --yes"], deleted.map(&:line)
    assert_includes deleted.first.files["/tmp/vagrant-chef/client.rb"], "organizations/lab"
    assert_nothing_left
  end
end
