# frozen_string_literal: true

# A small cluster whose commands are cut short, and what must be true afterwards. The including test gives
# `settings`, `shared_folder` as its guests see it, and `assert_nothing_left`.
module Recovery
  STEPS = %w[install token join].freeze
  SYNC = %w[sync --yes].freeze
  DESTROY = %w[destroy --force].freeze

  # A copy that outlives its vprov lingers, so that a second one would meet it.
  SCRIPT = <<~'SH'
    cd; run=$(cat "$SHARED/run")
    if [ -s "$STEP.pid" ] && grep -qs '^State:.[^Z]' "/proc/$(cat "$STEP.pid")/status"; then
      echo "$VPROV_MACHINE $STEP" >>"$SHARED/twins"
    fi
    echo $$ >"$STEP.pid"
    echo "$STEP $TOKEN" >>journal
    sleep "$PAUSE"
    [ "$run" = "$(cat "$SHARED/run")" ] || sleep "$LINGER"
    [ "$STEP" != token ] || cat /proc/sys/kernel/random/uuid >"$VPROV_OUT/token"
    rm "$STEP.pid"
  SH

  def machines = %w[a b]
  def pause = 0
  def privileged_steps = []
  def random = @random ||= Random.new(Integer(ENV.fetch("SEED", 1)))

  def begin_life
    @said = +""
    write("step.sh", SCRIPT)
    next_run
    write_cluster(STEPS)
  end

  def add_a_step = write_cluster([*STEPS, "added"])
  def next_run = write("run", (@runs = @runs.to_i + 1).to_s)

  def write_cluster(steps)
    @steps = steps
    vagrantfile(<<~RUBY)
      #{settings}
      #{machines}.each { |name| config.vm.define name }
      step = lambda do |name, token = ""|
        env = { STEP: name, TOKEN: token, SHARED: #{shared_folder.inspect}, PAUSE: #{pause}, LINGER: #{100 * pause} }
        config.vm.provision name, type: "shell", path: "step.sh", privileged: #{privileged_steps}.include?(name), env: env
      end
      step.("install")
      config.stage(:init, on: "a") { step.("token") }
      config.stage(:join) { #{steps.drop(2)}.each { |name| step.(name, config.output(:init, "token")) } }
      config.on_destroy(:join) { step.("leave") }
    RUBY
  end

  def finish(*words) = @said << vprov!(*words).text

  # Every step has run, in order, and only one that had not been reported as done has run again.
  def assert_complete
    journals = vprov!("exec", "--", "cat ~/journal").out.scan(/^(\w+) +\| (\w+) ?(.*)$/).group_by(&:first)
    machines.each do |machine|
      ran = journals.fetch(machine).map { _1[1] } - ["leave"]
      assert_equal machine == "a" ? @steps : @steps - ["token"], ran.chunk(&:itself).map(&:first), @said
      ran.tally.each { |step, times| assert_run_only_until_done(machine, step, times) } unless @rebuilt
    end
    return if @rebuilt

    assert_equal [vprov!("output", "init", "token").out.chomp], journals.values.flatten(1).map(&:last).uniq - [""]
  end

  def assert_run_only_until_done(machine, step, times)
    events = @said.scan(/^#{machine} .*?(>|done:) #{step}\b/).flatten
    assert_operator times, :<=, events.count(">"), @said
    assert_empty events.drop_while { _1 == ">" }.drop(1), "#{machine} repeated #{step}:\n#{@said}"
  end

  # After half a `destroy`, a machine may be the old one or a new one.
  def assert_up_rebuilds
    @rebuilt = true
    finish("up")
    assert_complete
  ensure
    @rebuilt = false
  end

  def end_life
    finish(*DESTROY)
    assert_nothing_left
    assert_empty Dir["#{env['XDG_STATE_HOME']}/vprov/*/{machines,history,blobs,snapshots}/*"], @said
    refute_path_exists "#{dir}/twins", @said
  end
end
