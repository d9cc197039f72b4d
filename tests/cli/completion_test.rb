# frozen_string_literal: true

require "pty"
require "timeout"
require_relative "../support/project_test"

class CompletionTest < ProjectTest
  SCRIPTS = "#{ROOT}/completions".freeze
  # What is typed before the tab, and the last word afterwards.
  TYPED = { "vprov glob" => "global-status", "vprov ssh d" => "db", "vprov halt db od" => "odd $(touch pwned)",
            "vprov provision --stage=ins" => "--stage=install", "vprov logs --stage after:i" => "after:install",
            "vprov upload Vagr" => "Vagrantfile" }.freeze

  def setup
    super
    env.merge!("PATH" => "#{File.dirname(VPROV)}:#{ENV.fetch('PATH')}", "HOME" => @scratch, "TERM" => "dumb")
    vagrantfile(<<~'RUBY')
      File.write("#{__dir__}/evaluated", ARGV.join(" "))
      puts "noise"
      config.vm.provider("docker") { |docker| docker.image = "none" }
      ["web-1", "web-2", "db", "odd $(touch pwned)"].each { |name| config.vm.define name }
      config.group :webs, /^web/
      config.stage(:install) { config.vm.provision "shell", inline: "true" }
      config.after(:install) { config.vm.provision "shell", inline: "true" }
    RUBY
  end

  def test_commands_and_options_come_without_running_the_file
    assert_equal %w[ssh ssh-config], offers("ss")
    assert_empty offers("_")
    assert_equal %w[doctor], offers("help", "doc")
    assert_equal %w[remove], offers("--debug", "box", "rem")
    assert_equal %w[--no-provision], offers("up", "--no-pro")
    assert_equal %w[text json dot mermaid], offers("plan", "--format", "")
    assert_includes offers("up", "--provider", ""), "docker"
    assert_empty offers("exec", "db", "--", "")
    assert_empty offers("up", "--jobs", "")
    refute_path_exists "#{dir}/evaluated"
  end

  def test_names_come_from_the_file_where_the_command_takes_them
    assert_equal %w[web-1 web-2 webs], offers("destroy", "-f", "db", "w")
    assert_equal "status", File.read("#{dir}/evaluated")
    assert_equal %w[web-1 web-2], offers("ssh", "-c", "true", "w")
    assert_empty offers("ssh", "db", "w")
    assert_equal %w[install after:install], offers("output", "")
    assert_equal %w[install], offers("logs", "db", "i")
    assert_equal %w[db], offers("output", "--from", "d")
    assert_equal %w[db], offers("upload", "here", "there", "d")
  end

  def test_a_broken_file_offers_nothing
    vagrantfile("raise 'no'")
    assert_empty vprov("__complete", "--", "up", "").out
  end

  def test_bash = assert_completes(%w[bash --norc], "source #{SCRIPTS}/vprov.bash")

  def test_zsh
    write("../functions/_vprov", File.read("#{SCRIPTS}/vprov.zsh"))
    assert_completes(%w[zsh -f], "fpath+=(#{@scratch}/functions); autoload -U compinit; compinit -u -D")
  end

  def test_fish
    TYPED.each do |typed, word|
      answer = run_program("fish", "--no-config", "-c", "source #{SCRIPTS}/vprov.fish; complete -C '#{typed}'")
      assert_equal [word], answer.out.lines(chomp: true).map { |line| line.split("\t").first }, answer.err
    end
  end

  private

  def offers(*words) = vprov!("__complete", "--", *words).out.lines.map { |line| line.split("\t").first }

  # Types each line and a tab on a terminal, then has the shell write down the line's last word.
  def assert_completes(shell, set_up)
    PTY.spawn(env.merge("EDITOR" => nil, "VISUAL" => nil), *shell, chdir: dir) do |screen, keyboard, pid|
      keyboard.puts set_up, 'note() { printf "%s\n" "${@: -1}" >>words; }'
      TYPED.each_key { |typed| keyboard.puts "#{typed}\t\C-anote " }
      keyboard.puts "exit"
      assert_raises(Errno::EIO) { Timeout.timeout(120) { screen.read } }
      Process.wait(pid)
    end
    assert_equal TYPED.values, File.readlines("#{dir}/words", chomp: true)
    refute_path_exists "#{dir}/pwned"
  end
end
