#include "plan/order/step_order.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "plan/changes/record_matching.h"
#include "plan/order/stage_order.h"

namespace vprov::plan {
namespace {

// The stage that a provisioner outside any block follows: that of the last staged step that comes
// before it both in Vagrant's order and in the text.
const Stage* stage_followed(const Step& step, const std::vector<OrderedStep>& earlier) {
  const auto last = std::find_if(earlier.rbegin(), earlier.rend(), [&](const OrderedStep& ordered) {
    return ordered.staged() && ordered.step->written < step.written;
  });
  return last == earlier.rend() ? nullptr : last->stage;
}

}  // namespace

std::string label_of(const Step& step) {
  if (!step.name.empty()) return step.name;
  const auto& options = step.options.contains("settings") ? step.options.at("settings") : step.options;
  for (const auto* option : {"path", "playbook", "destination"}) {
    const auto found = options.find(option);
    if (found == options.end() || !found->is_string()) continue;
    // A URL may hold a password or a token.
    const auto& path = found->get_ref<const std::string&>();
    if (path.find("://") == std::string::npos) return fmt::format("{} {}", step.type, path);
  }
  return fmt::format("{} at {}", step.type, step.where.str());
}

StepOrder::StepOrder(const Project& project, const std::set<std::string>& present)
    : project_(project), names_(project) {
  Findings findings;
  names_.check(findings);
  findings.throw_errors();
  place_steps(findings);
  findings.attempt([&] {
    order_stages();
    gather_members();
    activate(present);
    drop_inactive_members(findings);
    leave_steps_to_one_machine(findings);
  });
  findings.throw_errors();
}

std::ranges::iota_view<std::size_t, std::size_t> StepOrder::span(MachineIndex machine,
                                                                 const Stage& stage) const {
  const auto& steps = steps_[machine];
  const auto [first, last] = std::ranges::equal_range(
      steps, rank({.stage = &stage}), {}, [&](const OrderedStep& ordered) { return rank(ordered); });
  return {static_cast<std::size_t>(first - steps.begin()), static_cast<std::size_t>(last - steps.begin())};
}

std::vector<std::size_t> StepOrder::positions(MachineIndex machine, const Stage& stage) const {
  std::vector<std::size_t> found;
  for (const auto position : span(machine, stage)) {
    if (at({machine, position}).staged()) found.push_back(position);
  }
  return found;
}

std::vector<Source> StepOrder::sources_of(MachineIndex machine, const OrderedStep& ordered) const {
  std::vector<Source> sources;
  add_sources(*ordered.step, sources);
  if (!ordered.staged()) return sources;
  for (const auto& watched : ordered.stage->watch.stages) {
    sources.push_back({&names_.stage(watched), {}, watched.where});
  }

  std::vector<Source> for_hooks;
  for (const auto& hook : project_.machines[machine].on_error) {
    if (hook.stage != ordered.stage->name) continue;
    for (const auto& step : hook.steps) add_sources(step, for_hooks);
  }
  std::ranges::copy_if(for_hooks, std::back_inserter(sources),
                       [&](const Source& s) { return s.stage != ordered.stage; });
  return sources;
}

std::vector<std::vector<StepId>> StepOrder::equal_steps(Step::Sharing sharing) const {
  using Kind = std::pair<StageIndex, std::string>;
  std::map<std::pair<Kind, int>, std::vector<StepId>> sets;
  for (MachineIndex machine = 0; machine < steps_.size(); ++machine) {
    std::map<Kind, int> occurrences;
    for (std::size_t position = 0; active_[machine] && position < steps_[machine].size(); ++position) {
      const auto& ordered = steps_[machine][position];
      if (!ordered.staged() || ordered.step->sharing != sharing) continue;
      const Kind kind{index_of(*ordered.stage), ordered.step->name + content_key_of(*ordered.step, project_)};
      sets[{kind, occurrences[kind]++}].push_back({machine, position});
    }
  }
  std::vector<std::vector<StepId>> all;
  for (auto& [kind, steps] : sets) {
    if (steps.size() > 1) all.push_back(std::move(steps));
  }
  return all;
}

void StepOrder::leave_steps_to_one_machine(Findings& findings) {
  for (const auto& steps : equal_steps(Step::Sharing::one_machine_runs)) {
    const auto& first = at(steps.front());
    if (first.stage->batch) {
      findings.error({fmt::format("this {} step runs once for all machines, so its stage cannot have batch:",
                                  first.step->type),
                      first.step->where, "Give it a stage of its own."});
    }
    for (const auto other : steps) {
      if (other != steps.front()) steps_[other.machine][other.position].left_to = steps.front();
    }
  }
}

void StepOrder::add_sources(const Step& step, std::vector<Source>& sources) const {
  for (const auto& watched : step.watch.stages) {
    sources.push_back({&names_.stage(watched), {}, watched.where});
  }
  for (const auto index : references_in(step.options)) {
    const auto& reference = project_.references[index];
    if (reference.reads_outputs()) {
      sources.push_back({names_.find_stage(reference.stage), reference.machine, reference.where});
    }
  }
}

void StepOrder::place_steps(Findings& findings) {
  for (const auto& machine : project_.machines) {
    auto& steps = steps_.emplace_back();
    for (const auto& step : machine.steps) {
      steps.push_back(
          {&step, step.stage.empty() ? stage_followed(step, steps) : names_.find_stage(step.stage)});
      if (steps.back().stage != nullptr) continue;
      for (const auto& source : sources_of(steps_.size() - 1, steps.back())) {
        findings.error(
            {fmt::format("this step runs before all stages, so it cannot depend on '{}'", source.stage->name),
             step.where, fmt::format("Wrap it in: config.after \"{}\" do ... end", source.stage->name)});
      }
    }
  }
}

void StepOrder::order_stages() {
  StageOrder order(project_, names_);
  for (MachineIndex machine = 0; machine < steps_.size(); ++machine) {
    for (const auto& ordered : steps_[machine]) {
      if (ordered.stage == nullptr) continue;
      for (const auto& source : sources_of(machine, ordered)) {
        if (source.stage != ordered.stage) {
          order.require(*ordered.stage, *source.stage, source.where, "reads from");
        } else if (source.stage->last) {
          throw Error(
              source.where,
              fmt::format(
                  "a step cannot read from its own stage '{}', since last: decides the order of its machines",
                  source.stage->name),
              "Write the output in an earlier stage.");
        }
      }
    }
  }
  stages_ = order.solve();
  places_.resize(stages_.size());
  for (StageIndex place = 0; place < stages_.size(); ++place) {
    places_[stages_[place] - project_.stages.data()] = place;
  }
  for (auto& steps : steps_) {
    std::ranges::stable_sort(steps, {}, [&](const OrderedStep& ordered) { return rank(ordered); });
  }
}

void StepOrder::gather_members() {
  members_.resize(stages_.size());
  for (MachineIndex machine = 0; machine < steps_.size(); ++machine) {
    for (const auto& ordered : steps_[machine]) {
      if (ordered.stage == nullptr) continue;
      auto& machines = members_[index_of(*ordered.stage)];
      if (machines.empty() || machines.back() != machine) machines.push_back(machine);
    }
  }
}

void StepOrder::activate(const std::set<std::string>& present) {
  active_.assign(steps_.size(), false);
  std::vector<MachineIndex> pending;
  const auto add = [&](const std::string& name) {
    const auto machine = names_.find_machine(name);
    if (!machine || active_[*machine]) return;
    active_[*machine] = true;
    pending.push_back(*machine);
  };
  const auto add_awaited = [&](const std::vector<Mention>& after) {
    for (const auto& mention : after) {
      if (names_.awaited(mention).machine) add(mention.name);
    }
  };

  for (const auto& machine : project_.machines) {
    if (machine.autostart || present.contains(machine.spec.name)) add(machine.spec.name);
  }
  std::set<const Stage*> entered;
  std::set<const Stage*> read;
  while (!pending.empty()) {
    const auto index = pending.back();
    pending.pop_back();
    add_awaited(machine(index).after);
    for (const auto& link : machine(index).links) add(link.name);
    for (const auto& hook : machine(index).on_error) add(hook.run_on);
    for (const auto& ordered : steps_[index]) {
      if (ordered.stage && ordered.stage->after && entered.insert(ordered.stage).second) {
        add_awaited(*ordered.stage->after);
      }
      for (const auto& source : sources_of(index, ordered)) {
        add(source.machine);
        if (!source.machine.empty() || !read.insert(source.stage).second) continue;
        // Without any of its machines, the stage would have nothing to read.
        const auto& writers = members(*source.stage);
        if (std::ranges::any_of(writers, [&](MachineIndex writer) { return active_[writer]; })) continue;
        for (const auto writer : writers) add(name(writer));
      }
    }
  }
}

void StepOrder::drop_inactive_members(Findings& findings) {
  for (const auto* stage : stages_) {
    auto& machines = members_[index_of(*stage)];
    const auto left_out = std::erase_if(machines, [&](MachineIndex machine) { return !active_[machine]; });
    const bool dormant = machines.empty() && left_out > 0;
    if (dormant || std::cmp_less_equal(stage->quorum.value_or(0), machines.size())) continue;
    std::vector<std::string> listed(machines.size());
    std::ranges::transform(machines, listed.begin(), [&](MachineIndex machine) { return name(machine); });
    findings.error(
        {fmt::format("the stage '{}' can never reach its quorum of {}: it runs on {} ({})", stage->name,
                     *stage->quorum, counted(machines.size(), "machine"), join(listed)),
         stage->where, "Lower quorum:, or give the stage more machines."});
  }
}

}  // namespace vprov::plan
