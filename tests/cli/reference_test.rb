# frozen_string_literal: true

require_relative "../support/project_test"

# The help, the man page and docs/commands.md describe one program.
class ReferenceTest < ProjectTest
  def test_every_help_has_an_example_of_its_own_command
    helps.except([]).each do |words, help|
      assert_match(/^Example: .*vprov (--)?#{words.join(' ')}\b/, help)
    end
  end

  def test_vagrants_ways_to_ask_for_help_and_timestamps
    assert_equal vprov!("--help").out, vprov!("help").out
    assert_equal vprov!("box", "add", "--help").out, vprov!("help", "box", "add").out
    vagrantfile('config.vm.provider("docker") { |docker| docker.image = "none" }')
    assert_match(/^[\d:.]+ debug/, vprov!("validate", "--debug-timestamp", "--timestamp").err)
  end

  def test_the_reference_and_the_program_name_the_same_commands
    cells = File.read("#{ROOT}/docs/commands.md", encoding: "UTF-8").scan(/^\| Command \|.*?\n\n/m).join.scan(/^\| (`.*?) \|/)
    assert_equal commands_in(vprov!("--help").out).sort, cells.join.scan(/`([a-z][a-z-]*)[^`]*`/).flatten.uniq.sort
  end

  def test_the_man_page_has_every_command_and_option
    page = run_program("man", "--warnings", "--local-file", "#{File.dirname(VPROV)}/vprov.1",
                       env: { "MANWIDTH" => "200", "LC_ALL" => "C" })
    assert_empty page.err
    refute_includes page.out, "__"
    helps.each do |words, help|
      assert_match(/^ +#{['vprov', *words].join(' ')}\b/, page.out)
      help.scan(/--[a-z-]+/).each { |option| assert_includes page.out, option }
    end
  end

  private

  def commands_in(help) = help[/^Subcommands:\n(.*?)(\n\n|\z)/m, 1].to_s.scan(/^  (\S+)/).flatten

  # The words of each command, and its help.
  def helps(words = [])
    help = vprov!(*words, "--help").out
    commands_in(help).map { |name| helps([*words, name]) }.reduce({ words => help }, :merge)
  end
end
