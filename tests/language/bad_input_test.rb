# frozen_string_literal: true

require_relative "../support/project_test"

# Each mistake in a Vagrantfile gets its line and a way out.
class BadInputTest < ProjectTest
  # Lines 2 and 3. What a test adds starts on line 4.
  PRELUDE = <<~RUBY
    config.vm.provider("docker") { |docker| docker.image = "debian" }
    %w[web db].each { |name| config.vm.define name }
  RUBY

  # Each line of Ruby, with what its message must say.
  FINDINGS = {
    'config.vm.hostnam = "a"' => ["unknown config.vm setting 'hostnam'", "'hostname'"],
    'config.vm.provison "shell"' => ["'provison'", "'provision'"],
    'config.ssh.usernam = "a"' => ["'usernam'", "'username'"],
    'config.vn.box = "a"' => ["config has no 'vn'", "'vm'"],
    'config.box = "a"' => ["config has no 'box'", "'vm.box'"],
    "config.stgae(:a) {}" => ["config has no 'stgae'", "'stage'"],
    'config.vm.hostname = "a_b"' => ['"a_b" cannot be a hostname'],
    'config.vm.define "a/b"' => ["cannot be the name of a machine"],
    'config.vm.provision "shell", inlin: "a"' => ["unknown shell option 'inlin'", "'inline'"],
    'config.vm.provision "shell"' => ["has no script"],
    'config.vm.provision "shell", path: "setpu.sh"' => ["'setpu.sh' does not exist", "'setup.sh'"],
    'config.vm.provision "shell", path: "setup.sh", inline: "a"' => ["not both"],
    'config.vm.provision "shell", inline: "a", args: [nil]' => ["args: must be"],
    'config.vm.provision "shell", inline: "a", env: { "A-B" => 1 }' => ["shell variable"],
    'config.vm.provision "shell", inline: "a", env: { A: "x" * 200_000 }' => ["too large", "inputs:"],
    'config.vm.provision "shell", inline: "a", inputs: { "../a" => 1 }' => ["name of an input"],
    'config.vm.provision "shell", inline: "a", retries: -1' => ["retries:", "from 0 up"],
    'config.vm.provision "shell", inline: "a", after: "nobody"' => ['after: "nobody" names no provisioner'],
    'config.vm.provision "shell", inline: config.address("db")' => ["address(db) cannot stand here", "env:"],
    'config.vm.provision "shell", inline: "a", env: { A: [config.address("web")] }' => ["cannot stand here"],
    'config.vm.provision "shell", inline: "a", args: [config.address("wbe")]' => ["or group 'wbe'"],
    'config.vm.provision "shell", inline: "a", args: [config.address(/^[wd]/)]' => ["matches 2 machines"],
    'config.vm.provision "wait", inline: "a", interval: "1"' => ["interval:", "seconds"],
    'config.vm.provision "file", source: "gone", destination: "a"' => ["'gone' does not exist"],
    'config.vm.provision "file", source: "setup.sh"' => ["needs destination:"],
    'config.vm.network "privat_network"' => ["'private_network'"],
    'config.vm.network "private_network", ip: "10.0.0.300"' => ["not an IP address"],
    'config.vm.network "forwarded_port", guest: 80' => ["needs host:"],
    'config.vm.synced_folder "absent", "/a"' => ["'absent' does not exist", "create: true"],
    'config.vm.synced_folder ".", "relative"' => ["not absolute"],
    'config.vm.disk :disk, name: "a", size: "big"' => ["not a size"],
    "config.stage(:a, on: /^x/) {}" => ["on: /^x/ matches no machine", "web, db"],
    'config.stage(:a, on: %w[db weeb]) {}' => ["no machine or group 'weeb'", "'web'"],
    "config.stage(:a, qourum: 1) {}" => ["'qourum'", "'quorum'"],
    "config.stage(:a, batch: 0) {}" => ["batch: of stage 'a'"],
    "config.stage(:b, batch: 1) {}; config.stage(:b, batch: 2) {}" => ["batch: 2 here, but batch: 1"],
    "config.stage(:c) { config.stage(:d) {} }" => ["stage 'd' is inside stage 'c'"],
    'config.group :web, "db"' => ["has the name of a machine"],
    "config.group :ring, :ring" => ["contains itself"],
    'config.on_error(:a, run_on: "nobody") { config.vm.provision "shell", inline: "a" }' => ["'nobody'"]
  }.freeze

  # These stop the evaluation.
  EXCEPTIONS = {
    'config.vm.define("app") { app.vm.box = "a" }' => ["app"],
    'raise "out of luck"' => ["out of luck"],
    'raise Vagrant::Errors::VagrantError.new, "set TOKEN first"' => ["set TOKEN first"],
    'Vagrant.require_version "< 2"' => ["asks for Vagrant < 2"],
    'config.vm.network "private_network", "10.0.0.2"' => ["options need names"],
    'config.stage(:a, on: 3) {}' => ["3 is not a name"],
    'config.output(:a, "b").strip' => ["apply"]
  }.freeze

  IN_STRINGS = <<~'RUBY'.lines(chomp: true)
    "a #{REF}"
    "#{[REF]}"
    "a" + REF
    REF + "a"
    "a" << REF
    ["a", REF].join
    format("%s", REF)
    "%s" % REF
    REF.to_json
    { a: REF }.to_json
    JSON.generate([REF])
    require "yaml"; { a: REF }.to_yaml
    File.join("a", REF)
  RUBY

  def validate(body)
    vagrantfile PRELUDE + body
    vprov("validate")
  end

  def test_all_problems_are_reported_at_once
    write "setup.sh", ""
    result = validate(FINDINGS.keys.join("\n"))
    assert_equal 1, result.status, result.text
    FINDINGS.each_with_index do |(line, parts), index|
      message = result.err.scan(/Vagrantfile:#{index + 4}: .*\n.*/).join("\n")
      parts.each { |part| assert_includes message, part, "#{line}\n#{result.err}" }
    end
  end

  def test_an_exception_is_short_and_at_the_users_line
    EXCEPTIONS.each do |line, parts|
      result = validate(line)
      assert_refused result, "Vagrantfile:4: ", *parts
      assert_operator result.text.lines.size, :<=, 2, result.text
    end
  end

  def test_a_reference_in_a_string_points_to_env
    IN_STRINGS.each do |line|
      result = validate("REF = config.address('db'); #{line}")
      assert_match(/Vagrantfile:4: address\(db\) .* string\n.*env:/, result.err, line)
    end
  end

  def test_what_has_no_effect_is_said_once_with_its_line
    lines = ['config.vm.provider("aws") { |aws| aws.region = "x" }', "config.nothing_like_it.enabled = true",
             'config.vm.base_mac = "080027000000"', "config.winrm.port = 1"]
    result = validate(lines.join("\n"))
    assert_equal 0, result.status, result.text
    (4..7).each { |line| assert_equal 1, result.text.scan("Vagrantfile:#{line}: ").size, result.text }
  end

  def test_vagrants_leniencies_are_kept
    result = validate(<<~RUBY)
      config.vm.synced_folder "absent", "/a", create: true
      config.vm.synced_folder "absent", "/b", disabled: true
      config.vm.provision "shell", path: "https://example.com/setup.sh", args: 1, env: { A: nil }
      config.vm.provision "shell", reset: true
      config.vm.provider("libvirt") { |_, override| override.vm.provision "shell", path: "absent.sh" }
    RUBY
    assert_equal 0, result.status, result.text
  end
end
