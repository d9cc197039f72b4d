# frozen_string_literal: true

require_relative "../support/fake_test"

# Random edits, undone edits, failures and syncs, checked against a model of what the guests should hold.
class SyncPropertyTest < FakeTest
  SEEDS = Integer(ENV.fetch("SEEDS", "8"))
  MACHINES = %w[a b c].freeze
  STAGES = 3

  # A step writes "machine id version input" to the journal, and leaves an output that only some edits change.
  Step = Struct.new(:id, :stage, :on, :kind, :named, :version, :reads) do
    def output(input) = "#{id}.#{version / 2}(#{input})"
  end

  def new_step(steps)
    stage = @random.rand(STAGES)
    source = steps.select { |step| step.stage < stage && step.kind != :wait }.sample(random: @random)
    kind = %i[once once once once always wait].sample(random: @random)
    Step.new(@ids += 1, stage, MACHINES.sample(@random.rand(1..2), random: @random), kind, @random.rand(3).zero?, 0,
             (source.id if source && @random.rand(4).positive?))
  end

  def mutate(steps)
    steps = steps.map(&:dup)
    case @random.rand(5)
    when 0 then steps.insert(@random.rand(steps.size), new_step(steps))
    when 1 then steps.delete(steps.reject { |s| steps.any? { |other| other.reads == s.id } }.sample(random: @random))
    else steps.sample(random: @random).version += 1
    end
    steps.empty? ? [new_step([])] : steps
  end

  # Each step has a line of its own, by which the plan is read.
  def save(steps)
    @lines = steps.each_with_index.sort_by { |step, index| [step.stage, index] }.map(&:first)
    vagrantfile("machines(config, *#{MACHINES})\n#{@lines.map { |step| line_for(step, steps) }.join("\n")}")
  end

  def line_for(step, steps)
    source = steps.find { |other| other.id == step.reads }
    script = %(echo "$VPROV_MACHINE #{step.id} #{step.version} $X" >>"$JOURNAL"; [ ! -e "$FLAGS/#{step.id}" ] && ) +
             %(echo "#{step.output('$X')}" >"$VPROV_OUT/#{step.id}")
    options = { inline: script, run: (step.kind == :always ? "always" : "once") }
    options[:name] = "step #{step.id}" if step.named
    env = source ? ", env: { X: config.output(:s#{source.stage}, '#{source.id}', from: '#{source.on.first}') }" : ""
    "config.stage(:s#{step.stage}, on: #{step.on}) { config.vm.provision '#{step.kind == :wait ? 'wait' : 'shell'}', " \
      "**#{options}#{env} }"
  end

  def input_of(step, steps)
    source = steps.find { |other| other.id == step.reads }
    source ? source.output(input_of(source, steps)) : ""
  end

  def announced(*runs)
    @plan.select { |step| runs.include?(step["runs"]) }
         .map { |step| [step["machine"], @lines[step["where"][/\d+$/].to_i - 3].id] }
  end

  def record(entries)
    entries.map do |entry|
      machine, id, version, input = entry.split(" ", 4)
      @last_run[[machine, id.to_i]] = [version.to_i, input.to_s]
      [machine, id.to_i]
    end
  end

  def sync_and_check(steps)
    @plan = planned_steps
    done = record(synced)
    assert_equal done.uniq, done
    assert_empty done - announced("certainly", "possibly")
    assert_empty announced("certainly") - done
    steps.each do |step|
      step.on.each { |machine| assert_equal [step.version, input_of(step, steps)], @last_run[[machine, step.id]] }
    end

    again = record(synced).map { |_, id| steps.find { |step| step.id == id }.kind }
    always = steps.select { |step| step.kind == :always }.sum { |step| step.on.size }
    assert_equal [:always] * always, always.zero? ? again : again - [:wait]
  end

  def sync_with_a_failure(steps)
    make_fail(steps.reject { |step| step.kind == :wait }.sample(random: @random)&.id.to_s)
    vprov("sync", "--yes")
    record(journal)
    mend
  end

  SEEDS.times do |seed|
    define_method(:"test_seed_#{seed}") do
      @random = Random.new(seed)
      @ids = 0
      @last_run = {}
      versions = [7.times.reduce([]) { |steps, _| steps + [new_step(steps)] }]
      8.times do
        @random.rand(1..3).times { versions.size > 1 && @random.rand(3).zero? ? versions.pop : versions << mutate(versions.last) }
        save(versions.last)
        @random.rand(3).zero? ? sync_with_a_failure(versions.last) : sync_and_check(versions.last)
      end
      sync_and_check(versions.last)
    end
  end
end
