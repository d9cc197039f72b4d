# frozen_string_literal: true

require_relative "project_test"

# Tests on tests/tools/fake_provider.cpp, whose machines are folders. Steps write to one shared journal.
class FakeTest < ProjectTest
  def setup
    super
    env.merge!("VPROV_PROVIDER_PATH" => File.join(File.dirname(VPROV), "tests/providers"),
               "VAGRANT_DEFAULT_PROVIDER" => "fake", "FAKE_ENGINE" => "#{@scratch}/engine",
               "JOURNAL" => "#{@scratch}/journal", "FLAGS" => FileUtils.mkdir_p("#{@scratch}/flags").first)
  end

  # In `body`, which starts on line 2, `note(config, "word", "more shell")` is a step that writes
  # "machine word" to the journal, and fails if the flag of that name is set. `machines(config, ...)` defines some.
  def vagrantfile(body)
    write("Vagrantfile", <<~RUBY)
      Vagrant.configure("2") do |config|
      #{body}
      end
      def machines(config, *names) = names.each { |name| config.vm.define name }
      def note(config, word, more = "", type: "shell", **options)
        script = %(echo "$VPROV_MACHINE \#{word}" >>"$JOURNAL"; [ ! -e "$FLAGS/$VPROV_MACHINE \#{word}" ] || exit 3; \#{more})
        config.vm.provision type, inline: script, **options
      end
    RUBY
  end

  def edit(from, to)
    text = File.read("#{dir}/Vagrantfile")
    assert_includes text, from
    write("Vagrantfile", text.sub(from) { to })
  end

  def make_fail(entry) = FileUtils.touch(File.join(env["FLAGS"], entry))
  def mend = FileUtils.rm_f(Dir["#{env['FLAGS']}/*"])

  # What has been written since the last call.
  def journal
    File.exist?(env["JOURNAL"]) ? File.readlines(env["JOURNAL"], chomp: true, encoding: "UTF-8") : []
  ensure
    FileUtils.rm_f(env["JOURNAL"])
  end

  # What a command writes to the journal.
  def ran(*words)
    journal
    vprov!(*words)
    journal
  end

  def synced(*words) = ran("sync", "--yes", *words)

  # What the engine holds: machine name to power.
  def engine
    Dir["#{env['FAKE_ENGINE']}/*/*/power"].to_h { |file| [File.basename(File.dirname(file)), File.read(file)] }
  end

  def guest_file(machine, name) = File.join(Dir["#{env['FAKE_ENGINE']}/*/#{machine}"].fetch(0), name)
  def planned_steps = JSON.parse(vprov!("plan", "--format", "json").out)["steps"]

  def assert_before(entries, earlier, later)
    earlier.product(later) { |a, b| assert_operator entries.rindex(a), :<, entries.index(b), entries.inspect }
  end
end
