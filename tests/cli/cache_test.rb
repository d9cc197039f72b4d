# frozen_string_literal: true

require_relative "../support/cache_helpers"
require_relative "../support/fake_test"

class CacheTest < FakeTest
  include CacheHelpers

  LAYERS = <<~'RUBY'
    machines(config, "a", "b")
    config.stage(:one, cache: true, watch: "list") { note(config, "one", 'echo $$ | tee pid >"$VPROV_OUT/pid"') }
    config.stage(:two, cache: true) { note(config, "two", 'echo "$P" >copy', env: { P: config.output(:one, "pid", from: "a") }) }
    config.stage(:join) { note(config, "join") }
  RUBY

  def setup
    super
    write("list", "x")
    vagrantfile(LAYERS)
  end

  def built(*words) = ran(*words).grep(/scratch/).map { _1.split.last }

  def test_a_stage_runs_once_for_all_machines_runs_and_projects
    assert_equal ["a join", "b join", "vprov-scratch one", "vprov-scratch two"], ran("up").sort
    pid = File.read(guest_file("a", "pid"))
    assert_equal({ "a" => "running", "b" => "running" }, engine)
    assert_empty synced
    destroy

    write("../other/list", "x")
    write("../other/Vagrantfile", File.read("#{dir}/Vagrantfile").gsub(":one", ":renamed"))
    [dir, "#{dir}/../other"].each do |folder|
      vprov!("up", "--provision", chdir: folder)
      assert_equal ["a join", "b join"], journal.sort
      assert_equal [pid, pid], %w[pid copy].map { File.read(guest_file("b", _1)) }
      assert_equal pid, vprov!("output", folder == dir ? "one" : "renamed", "pid", "--from", "b", chdir: folder).out
      vprov!("destroy", "-f", chdir: folder)
    end
  end

  def test_the_path_of_the_project_counts_where_a_step_is_given_it
    vagrantfile('config.stage(:one, cache: true) { note(config, "$1", args: File.expand_path("list")) }')
    write("../other/Vagrantfile", File.read("#{dir}/Vagrantfile"))
    [dir, File.expand_path("../other", dir)].each do |folder|
      vprov!("up", chdir: folder)
      assert_equal ["vprov-scratch #{folder}/list"], journal
      vprov!("destroy", "-f", chdir: folder)
    end
  end

  def test_until_builds_no_image_of_a_later_stage
    assert_equal ["vprov-scratch one"], ran("up", "--until", "one")
    assert_equal ["a join", "a two", "b join", "b two"], ran("up").sort
  end

  def test_plan_tells_hits_from_misses_and_an_edit_keeps_the_layers_below
    assert_match "cache miss: not built yet", vprov!("plan").out
    refute_path_exists "#{env["XDG_DATA_HOME"]}/vprov/cache"
    vprov!("up")
    destroy
    assert_equal %w[hit] * 4, forecast
    assert_match(/^Stage two \(cached\)\n  a .* cache hit, built \d+ seconds? ago$/, vprov!("plan").out)

    edit(">copy", ">copy2")
    assert_match(/a .* will run: cache miss: script of step 1 changed\n  b .* one build serves all/, vprov!("plan").out)
    assert_equal %w[two], built("up")
    destroy
    write("list", "y")
    assert_match "list of step 1 changed", vprov!("plan").out
    edit("machines(", 'config.vm.provider("fake") { _1.image = "new"; _1.memory = 2 }; machines(')
    assert_match "the base, the machine's settings changed", vprov!("plan").out
    assert_equal %w[one two], built("up")
  end

  def test_sync_runs_a_changed_stage_in_place_and_new_machines_get_the_new_image
    vprov!("up")
    File.write(guest_file("a", "mine"), "")
    edit(">copy", ">copy2")
    edit('"a", "b"', '"a", "b", "c"')
    assert_equal ["a two", "b two", "c join", "vprov-scratch two"], synced.sort
    assert_path_exists guest_file("a", "mine")
    assert_equal %w[copy2], Dir.children(guest_file("c", "")).grep(/copy/)
  end

  def test_the_flags_of_up
    assert_equal %w[a a a b b b], ran("up", "--no-cache").map { _1.split.first }.sort
    assert_empty images
    assert_equal %w[one two], built("up", "--refresh-cache")
    destroy
    assert_empty ran("up", "--no-provision")
    refute_path_exists guest_file("a", "pid")
    destroy
    assert_equal %w[one two], built("up", "--refresh-cache")
    destroy
    assert_empty built("up")
    assert_equal %w[one two], cached_stages
    assert_refused vprov("up", "--refresh-cache", "--no-cache"), "exclude each other"
    assert_refused vprov("up", "--cache-from", "team/cache"), "not the name of a repository"
  end

  def test_a_failure_is_explained_once_and_leaves_nothing
    make_fail("vprov-scratch two")
    result = vprov("up")
    assert_refused result, "in the stage 'two'", "status 3", "scratch machine", "watch:"
    assert_equal 1, result.err.scan("Failed:").size
    assert_path_exists result.err[/Log: (.*)/, 1]
    assert_equal [{}, %w[one]], [engine, cached_stages]
    mend
    assert_equal %w[two], built("up")
  end

  def test_an_image_is_not_kept_if_its_files_change_meanwhile
    vagrantfile(%(config.stage(:one, cache: true, watch: "list") { note(config, "one", "echo y >#{dir}/list") }))
    assert_refused vprov("up"), "changed while it ran"
    assert_empty images
  end

  def test_the_image_waits_for_uncached_stages_of_other_machines
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b")
      config.stage(:make, on: "b") { note(config, "make", 'echo 1 >"$VPROV_OUT/v"; echo made >list', type: "host") }
      config.stage(:one, cache: true, on: "a") do
        config.vm.provision "file", source: "list", destination: "list"
        note(config, "one", 'echo "$V" >>list', env: { V: config.output(:make, "v") })
      end
    RUBY
    assert_equal %w[unknown unknown], forecast
    assert_equal ["b make", "vprov-scratch one"], ran("up", "a")
    assert_equal %w[made 1], File.read(guest_file("a", "list")).split
    edit(":make, on:", ":make, after: :boot, on:")
    assert_refused vprov("validate"), "cycle", "cached stages are built"
  end

  REFUSED = {
    'note(config, "x"); config.stage(:c, cache: true) { STEP }' => "follows the uncached step",
    "config.stage(:c, cache: true) { STEP, sensitive: true }" => "sensitive step",
    'config.stage(:c, cache: true) { STEP, env: { A: config.address("b") } }' => "reads an address",
    "config.stage(:c, cache: true) { STEP, args: [config.addresses.apply(&:size)] }" => "reads an address",
    'config.vagrant.sensitive = "hush"; config.stage(:c, cache: true) { STEP, env: { A: "a hush" } }' => "reads a secret",
    'config.vagrant.sensitive = "x"; config.stage(:c, cache: true) { config.vm.provision "shell", path: "list" }' => "a secret",
    'config.vagrant.sensitive = "a token"; config.stage(:c, cache: true, watch: "k*") { STEP }' => "a secret .*/key",
    'config.vagrant.sensitive = "a token\n"; config.stage(:c, cache: true) { config.vm.provision "file", source: "key", ' \
    'destination: "a" }' => "a secret .*/key",
    'config.stage(:c, cache: true) { config.vm.provision :chef_solo, json: { db: { password: "hush" } } }' => "json.db.password",
    'config.stage(:c, cache: true) { config.vm.provision :chef_solo, json: { db: "pg://vagrant:vagrant@a pg://app:hush@b" } }' => "json.db",
    'config.stage(:c, cache: true) { config.vm.provision :chef_solo, http_proxy: "http://ann:hush@proxy:3128" }' => "http_proxy",
    'config.stage(:c, cache: true) { config.vm.provision(:salt) { |salt| salt.pillar(queue: ["redis://:hush@db"]) } }' => "pillar.queue",
    'config.stage(:c, cache: true) { config.vm.provision :salt, minion_key: "list", minion_pub: "list" }' => "a secret, minion_key",
    'config.stage(:c, cache: true) { config.vm.provision :chef_solo, data_bags_path: "data" }' => "a secret, .*/bag/item.json",
    'config.stage(:c, cache: true) { config.vm.provision :chef_solo, data_bags_path: [:vm, "/vagrant/data"] }' => "a secret, .*/item.json",
    'config.stage(:c, cache: true) { config.vm.provision :salt, grains_config: "data/db.sls" }' => "grains_config.password",
    'config.vm.synced_folder "data", "/srv/pillar"; config.stage(:c, cache: true) { config.vm.provision :salt, ' \
    "masterless: true, run_highstate: true }" => "a secret, .*/db.sls",
    'config.stage(:s, on: "a") { STEP, sensitive: true }; config.stage(:c, on: "b", cache: true) { STEP, ' \
    'env: { A: config.output(:s, "t") } }' => "reads a secret",
    'config.stage(:s, cache: true) { STEP }; config.stage(:c, cache: true) { STEP, env: { A: config.outputs(:s, "t") } }' => "peers",
    'config.stage(:c, cache: true) { config.vm.provision "host", inline: "true" }' => "on the workstation",
    'config.stage(:c, cache: true) { STEP, run: "always" }' => "runs once",
    "config.stage(:s, cache: true) { STEP }; config.stage(:c, cache: true, watch: :s) { STEP }" => "cannot watch",
    "config.stage(:c, cache: true, keep: true) { STEP }" => "keep: true",
    %(config.stage(:c, cache: true) { config.vm.provision "ansible_local", playbook: "Vagrantfile", groups: { x: ["a"] } }) =>
      "groups would not apply",
    'config.proxy.http = "http://u:pw@127.0.0.1:9"; config.stage(:c, cache: true) { STEP }' => "password",
    'config.stage(:c, cache: "yes") { STEP }' => "true or false"
  }.freeze

  def test_validate_refuses_what_an_image_cannot_stand_for
    write("key", "has a token")
    %w[bag/item.json db.sls].each { write("data/#{_1}", '{"password": "hush"}') }
    REFUSED.each do |line, message|
      vagrantfile(%(machines(config, "a", "b")\n#{line.gsub("STEP", 'config.vm.provision "shell", inline: "true"')}))
      assert_refused vprov("validate"), /Vagrantfile:3: .*#{message}.*\n +\S/
    end
  end

  def test_a_secret_in_a_large_file_or_an_output_reaches_no_image
    write("files/large", "#{"." * ((2 << 20) - 3)}hush-hush")
    vagrantfile(<<~'RUBY')
      machines(config, "a", "b")
      config.vagrant.sensitive = "hush-hush"
      config.stage(:make, on: "b") { note(config, "make", 'echo hush"-"hush >"$VPROV_OUT/v"') }
      config.stage(:c, cache: true, on: "a") { config.vm.provision "file", source: "files", destination: "files" }
    RUBY
    assert_refused vprov("up"), "reads a secret of config.vagrant.sensitive in #{dir}/files/large"
    edit('"file", source: "files", destination: "files"', '"shell", inline: "true", args: [config.output(:make, "v")]')
    assert_refused vprov("up"), "reads a secret"
    edit('[config.output(:make, "v")]', '[Base64.strict_encode64("ann:hush-hush")]')
    assert_refused vprov("validate"), "reads a secret"
    assert_empty images
  end

  def test_a_key_in_base64_is_not_taken_for_another_of_its_kind
    secret, other = [1, 2].map do |seed|
      "-----BEGIN KEY-----\n#{["one format's header " * 2 + Random.new(seed).bytes(300)].pack("m")}-----END KEY-----\n"
    end
    write("key", secret)
    vagrantfile(<<~RUBY)
      config.vagrant.sensitive = File.read("key")
      config.stage(:c, cache: true) { config.vm.provision "file", source: "encoded", destination: "encoded" }
    RUBY
    write("encoded", [other].pack("m"))
    vprov!("validate")
    %w[m m48 m57].each do |format|
      write("encoded", [secret].pack(format).gsub(/^/, "  "))
      assert_refused vprov("validate"), "reads a secret"
    end
  end

  def test_a_password_is_found_among_aliases_that_have_no_end
    nested = (1..12).map { |n| "a#{n}: &a#{n} [*a#{n - 1}, *a#{n - 1}]\n" }.join
    write("pillar/db.sls", "a0: &a0 [hush-hush]\n#{nested}loop: &loop { again: *loop, secrets: *a12 }\n")
    vagrantfile('config.vm.synced_folder "pillar", "/srv/pillar"; config.stage(:c, cache: true) { ' \
                "config.vm.provision :salt, masterless: true, run_highstate: true }")
    assert_refused vprov("validate"), "reads a secret", "db.sls"
  end

  def test_a_switch_with_the_name_of_a_password_is_no_secret
    vagrantfile('config.stage(:c, cache: true) { config.vm.provision :chef_solo, json: { password_login: "no", ' \
                'apt_key: "https://127.0.0.1:9/key", ssl_key: "/etc/ssl/a.key", token_ttl: 3600, ' \
                'passwordless: "Enabled", db: "postgres://vagrant:vagrant@db", repo: "ssh://git@host:22/a@b", ' \
                'image: "docker://nginx:1.25@sha256:abcd", other: "postgres://app:${DB_PASS}@db/x" } }')
    vprov!("validate")
  end

  def test_a_provider_without_images_runs_the_stage_in_place
    env["FAKE_NO_CACHE"] = "1"
    assert_match "Vagrantfile:3: cache: has no effect on fake", vprov!("up").text
    assert_equal 6, journal.grep(/^[ab] /).size
  end

  def test_a_providers_own_layer_is_below_every_machine
    env["FAKE_SET_UP"] = 'echo "$VPROV_MACHINE set-up" | tee base >>"$JOURNAL"'
    assert_equal %w[set-up], built("up", "a", "--no-cache")
    destroy
    assert_equal %w[one two], built("up")
    assert_path_exists guest_file("b", "base")
  end

  def test_a_plugins_code_is_part_of_the_key
    plugin = <<~RUBY
      Class.new(Vagrant.plugin("2")) do
        provisioner(:mine) { Class.new(Vagrant.plugin("2", :provisioner)) { def provision = machine.communicate.execute("echo 1 >v") } }
      end
    RUBY
    vagrantfile(%(require_relative "plugin"; config.stage(:c, cache: true) { config.vm.provision :mine }))
    %w[1 2].each do |version|
      write("plugin.rb", plugin.sub("echo 1", "echo #{version}"))
      vprov!("up")
      assert_equal "#{version}\n", File.read(guest_file("default", "v"))
      destroy
    end
    assert_equal %w[c c], cached_stages
  end

  def test_the_bound_drops_the_least_recently_used_and_spares_what_is_needed
    vagrantfile('config.stage(:c, cache: true) { note(config, ENV.fetch("V")) }')
    env["VPROV_CACHE_SIZE"] = "3500K"
    use = ->(version) { vprov!("up", env: { "V" => version }) && vprov!("destroy", "-f", env: { "V" => version }) }
    write("../other/Vagrantfile", File.read("#{dir}/Vagrantfile"))
    vprov!("up", chdir: "#{dir}/../other", env: { "V" => "needed" })
    %w[1 2 1 3 1 2].each(&use)
    assert_equal %w[needed 1 2 3 2], journal.map { _1.split.last }
    assert_match(/ c +fake +1\.0 MiB .*\n3\.0 MiB in all, of at most 3\.4 MiB/m, vprov!("cache", "list").out)
    assert_match "Freed 2.0 MiB. Kept 1 image in use.", vprov!("cache", "prune").out
    assert_equal [%w[default]], images.map { _1["machines"] }
    assert_refused vprov("up", env: { "V" => "1", "VPROV_CACHE_SIZE" => "lots" }), "VPROV_CACHE_SIZE"
  end

  def test_a_lost_image_or_a_damaged_entry_is_built_again
    vprov!("up")
    destroy
    FileUtils.rm_r("#{env["FAKE_ENGINE"]}-images")
    assert_equal %w[one two], built("up")
    destroy
    Dir["#{env["XDG_DATA_HOME"]}/vprov/cache/images/*/entry.json"].each { File.write(_1, "{") }
    assert_equal %w[one two], built("up")
  end

  def test_what_cannot_be_removed_stays_usable
    vprov!("up", env: { "FAKE_FAIL" => "destroy vprov-scratch" }).then { assert_match "'vprov cache prune' tries again", _1.text }
    vprov!("cache", "prune")
    assert_equal %w[a b], engine.keys.sort
    assert_equal 1, Dir["#{env["FAKE_ENGINE"]}/*"].size
    destroy
    assert_refused vprov("cache", "prune", env: { "FAKE_FAIL" => "remove image" }), "cannot remove a cached image of 'two'"
    assert_equal %w[hit] * 4, forecast
  end

  def test_two_commands_build_an_image_once
    vagrantfile(%(config.stage(:c, cache: true) { note(config, "c", 'until [ -e "$FLAGS/go" ]; do sleep 0.05; done') }))
    write("../other/Vagrantfile", File.read("#{dir}/Vagrantfile"))
    first = Thread.new { vprov("up") }
    eventually("the build") { File.exist?(env["JOURNAL"]) }
    assert_match "Kept 1 image", vprov!("cache", "prune").out
    IO.popen(env, [VPROV, "up"], chdir: "#{dir}/../other", err: %i[child out]) do |output|
      assert(output.each_line.any? { _1.include?("waiting for another command") })
      make_fail("go")
      assert_match "'c' is cached", output.read
    end
    assert_equal [0, ["vprov-scratch c"]], [first.value.status, journal]
  end

  def test_images_travel_through_a_registry
    with_registry do |repository|
      assert_refused vprov("cache", "push", repository), "no image"
      assert_match "has no image of 'one'", vprov!("up", "--cache-from", repository).out
      pid = File.read(guest_file("a", "pid"))
      assert_match "Pushed 2 images", vprov!("cache", "push", repository).out
      destroy
      vprov!("cache", "prune")
      assert_empty built("up", "--cache-from", repository)
      assert_equal [pid, pid], [File.read(guest_file("b", "copy")), vprov!("output", "one", "pid", "--from", "a").out]
      destroy
      vprov!("cache", "prune")

      File.delete(docker_config)
      assert_match(/warning: cannot pull the image of 'one'.*wants a login/, vprov!("up", "--cache-from", repository).text)
      assert_refused vprov("cache", "push", repository), "wants a login"
    end
  end
end
