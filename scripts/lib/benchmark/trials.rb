# frozen_string_literal: true

require_relative "cached"
require_relative "containers"
require_relative "machines"
require_relative "pods"
require_relative "transfers"

# Runs the rounds, and returns medians. The contenders take turns, so that a slow minute hits them all.
class Trials
  PEERS = %w[vagrant compose bare networked].freeze
  # The rows for which a cluster stays up, and what they ask of it.
  QUICK = { "status" => :status, "idle-up" => :idle_up, "ssh" => :ssh }.freeze

  def initialize(rounds:, without:, rows:)
    @rounds = rounds
    @slow_rounds = (rounds / 5.0).ceil
    @half_rounds = (rounds / 2.0).ceil
    @without = without
    @rows = rows
  end

  # Row name to contender to median.
  def cluster
    @cluster ||= begin
      samples = Hash.new { |rows, row| rows[row] = Hash.new { |names, name| names[name] = [] } }
      take_turns("10 containers", Containers.contenders(10), @rounds) do |name, contender|
        live_once(contender, name == "vagrant" ? @slow_rounds : 3) { |row, value| samples[row][name] << value }
      end
      samples.transform_values { |row| medians(row) }
    end
  end

  def pods = take_turns("30 pods", Pods.contenders(30), @rounds) { |_, contender| time_up(contender) }

  def vm
    take_turns("one VM", Machines.contenders, @half_rounds) { |_, contender| time_up(contender) }
  end

  # Each ends with a step, which reads the synced folder.
  def restore
    machine = VagrantfileContender.new(VPROV, "libvirt", Machines::WITH_FOLDER)
    machine.up
    machine.call("snapshot", "save", "warm")
    commands = { "boot" => %w[up], "restore" => %w[snapshot restore warm] }
    take_turns("a VM's return", commands, @half_rounds) do |name, words|
      machine.call("halt") if name == "boot"
      machine.time { machine.call(*words) }
    end.tap { machine.destroy }
  end

  # The bare engine has no cache, so one figure of its counts for both.
  def cached_containers(count = 10)
    @cached_containers ||= begin
      contenders = Cached.containers(count)
      first = take_turns("an empty cache", contenders.except("compose"), @slow_rounds) do |name, contender|
        contender.call("cache", "prune") if name == "vprov"
        time_up(contender)
      end
      contenders["compose"].build unless @without.include?("compose")
      again = take_turns("a full cache", contenders.except("bare"), @rounds) { |_, contender| time_up(contender) }
      { first: first, again: again.merge(first.slice("bare")) }
    end
  end

  def cached_machines(count = 2)
    contenders = Cached.machines(count)
    time_up(contenders["vprov"]) # Fills the cache.
    take_turns("cached VMs", contenders, @half_rounds) { |_, contender| time_up(contender) }
  end

  def chain
    stages = '50.times { |n| config.stage("stage-" + n.to_s) { config.vm.provision "shell", inline: "true" } }'
    ours = Containers::Vagrantlike.new(VPROV, 1, stages)
    bare = Containers::Bare.new(1)
    [ours, bare].each(&:up)
    work = { "vprov" => -> { ours.call("provision") }, "bare" => -> { 50.times { bare.ssh } } }
    take_turns("a chain", work, @rounds) { |_, steps| ours.time(&steps) }.tap { [ours, bare].each(&:destroy) }
  end

  # For each set of files and for `inputs:`: the medians by contender, and vprov's peak memory.
  def transfers
    project = Transfers.new.tap(&:up)
    [*Transfers::SETS.keys, "inputs"].to_h do |set|
      work = { "vprov" => -> { set == "inputs" ? project.inputs : project.upload(set) },
               "bare" => -> { project.docker_cp(set == "inputs" ? "large" : set) } }
      [set, [take_turns("copying #{set}", work, @rounds) { |_, copy| copy.call }, project.mebibytes]]
    end.tap { project.destroy }
  end

  # The median of `provision` for each count of steps on one machine.
  def steps(counts)
    projects = counts.to_h do |count|
      [count, Containers::Vagrantlike.new(VPROV, 1, %(#{count}.times { config.vm.provision "shell", inline: "true" }))]
    end
    projects.each_value { |project| project.call("up", "--no-provision") }
    take_turns("many steps", projects, @rounds) { |_, project| project.time { project.call("provision") } }
      .values.tap { projects.each_value(&:destroy) }
  end

  def validate
    take_turns("validate", Containers.contenders(200).slice("vprov", "vagrant"), @rounds) do |_, contender|
      contender.time { contender.call("validate") }
    end
  end

  # The medians for each count. The counts take turns, as contenders do.
  def plan(counts, format)
    warn "==> plan as #{format}"
    projects = counts.map { |count| Containers::Vagrantlike.new(VPROV, count, Containers::STAGES) }
    rounds = Array.new(@rounds) do
      projects.map do |project|
        { seconds: project.time { project.call_with_memory("plan", "--format", format) }, mebibytes: project.mebibytes }
      end
    end
    rounds.transpose.map { |results| medians_of_each(results) }
  end

  def scale(count)
    project = Containers::Vagrantlike.new(VPROV, count)
    warn "==> #{count} containers"
    results = Array.new(count > 10 ? @slow_rounds : @rounds) do
      peaks = nil
      seconds = project.time { peaks = project.watch(VPROV, "up") }
      project.destroy
      peaks.merge(seconds: seconds)
    end
    medians_of_each(results)
  end

  private

  def time_up(contender) = contender.time { contender.up }.tap { contender.destroy }

  def live_once(contender, repeats)
    yield "up", contender.time { contender.up }
    yield "memory", contender.mebibytes if contender.is_a?(Containers::Vagrantlike)
    QUICK.slice(*@rows).each do |row, work|
      repeats.times { yield row, contender.time { contender.public_send(work) } } if contender.respond_to?(work)
    end
    yield "destroy", contender.time { contender.destroy }
  end

  # Returns the medians of the block's numbers, by contender.
  def take_turns(title, contenders, rounds)
    samples = Hash.new { |names, name| names[name] = [] }
    rounds.times do |round|
      contenders.except(*@without).each do |name, contender|
        next if name == "vagrant" && round >= @slow_rounds

        warn "==> #{title}: #{name}, round #{round + 1}"
        result = yield name, contender
        samples[name] << result if result.is_a?(Numeric)
      end
    end
    medians(samples)
  end

  # Returns the median of each entry in the hashes.
  def medians_of_each(results) = medians(results.first.keys.to_h { |key| [key, results.map { _1[key] }] })

  def medians(samples)
    samples.transform_values { |values| values.sort.values_at((values.size - 1) / 2, values.size / 2).sum / 2.0 }
  end
end
