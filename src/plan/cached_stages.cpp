#include "plan/cached_stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"

namespace vprov::plan {
namespace {

bool is_cached(const OrderedStep& ordered) {
  return ordered.staged() && ordered.stage->cache;
}

// As `config.proxy` makes one. The user cannot move it, so it joins the first cached stage.
bool is_put_first_by_vprov(const OrderedStep& ordered) {
  return ordered.step->written < 0;
}

bool caches_any(const StepOrder& step_order) {
  return std::ranges::any_of(step_order.stages(), &Stage::cache);
}

class CacheRules {
 public:
  CacheRules(const StepOrder& step_order, Findings& findings) : step_order_(step_order), findings_(findings) {
    for (const auto& machine : step_order.project().machines) {
      for (const auto& step : machine.steps) {
        if (step.sensitive) secret_stages_.insert(step.stage);
      }
    }
  }

  void check(const Stage& stage) {
    if (stage.keep) {
      refuse(stage, "cannot have keep: true, since a new machine would then skip it", stage.where,
             "Remove keep:. The image keeps the stage's outputs.");
    }
    check(stage, stage.watch);
  }

  void check(MachineIndex machine) {
    const OrderedStep* uncached = nullptr;
    for (const auto& ordered : step_order_.steps(machine)) {
      if (ordered.step->run == Step::Run::never || is_put_first_by_vprov(ordered)) continue;
      if (!is_cached(ordered)) {
        if (uncached == nullptr) uncached = &ordered;
        continue;
      }
      if (uncached != nullptr) {
        refuse(*ordered.stage,
               fmt::format("follows the uncached step at {} on its machine", uncached->step->where.str()),
               ordered.stage->where,
               "Move that step behind the stage or into it, or give its own stage cache: true.");
      }
      check(*ordered.stage, *ordered.step, machine);
    }
    for (const auto& hook : step_order_.machine(machine).on_error) {
      if (const auto* stage = step_order_.names().find_stage(hook.stage); stage == nullptr || !stage->cache) {
        continue;
      }
      findings_.notice(
          {fmt::format("on_error has no effect while the stage '{}' runs in a scratch machine", hook.stage),
           hook.where, "It runs when the stage fails in place, as in 'sync'."});
    }
  }

 private:
  void refuse(const Stage& stage, const std::string& why, const Location& where, const std::string& hint) {
    findings_.error({fmt::format("the cached stage '{}' {}", stage.name, why), where, hint});
  }

  void check(const Stage& stage, const Watch& watch) {
    for (const auto& watched : watch.stages) {
      refuse(
          stage,
          fmt::format("cannot watch the stage '{}': only files and values identify an image", watched.name),
          watched.where, "Watch files, or read one of its outputs.");
    }
  }

  void check(const Stage& stage, const Step& step, MachineIndex machine) {
    const std::string move_it = "Move the step to a later stage without cache:.";
    if (step.sensitive) {
      refuse(stage, "has a sensitive step, whose secrets would stay in the image", step.where, move_it);
    }
    if (step.runs_on_workstation()) {
      refuse(stage, fmt::format("has a step that runs on the workstation ({})", step.type), step.where,
             step.kind == Step::Kind::host ? move_it : move_it + " Or use one that runs in the guest.");
    }
    if (step.run == Step::Run::always) {
      refuse(stage, "runs once, but has a step with run: \"always\"", step.where, move_it);
    }
    if (const auto* call = step.as<RubyCall>(); call != nullptr && !call->settings_by_name.empty()) {
      refuse(stage,
             fmt::format("runs in a nameless scratch machine, so {}'s {} would not apply", step.type,
                         join(call->settings_by_name, " and ")),
             step.where,
             "Choose the machines with on:, and give them the same values, as with 'hosts: all' and "
             "extra_vars.");
    }
    check(stage, step.watch);
    for (const auto index : references_in(step.options)) {
      check(stage, step_order_.project().references[index], machine, move_it);
    }
  }

  void check(const Stage& stage, const Reference& reference, MachineIndex machine,
             const std::string& move_it) {
    if (!reference.reads_outputs()) {
      return refuse(stage, "reads an address, which an image for any project cannot hold", reference.where,
                    move_it);
    }
    if (secret_stages_.contains(reference.stage)) {
      return refuse(stage,
                    fmt::format("reads a secret: an output of the sensitive stage '{}'", reference.stage),
                    reference.where, move_it);
    }
    const auto& source = *step_order_.names().find_stage(reference.stage);
    const auto& writers = step_order_.members(source);
    if (reference.machine.empty() && writers.size() > 1 && std::ranges::binary_search(writers, machine)) {
      refuse(stage, fmt::format("reads '{}' from its peers, which do not exist yet", reference.file),
             reference.where, "Choose one machine: config.output(STAGE, FILE, from: MACHINE).");
    }
  }

  const StepOrder& step_order_;
  Findings& findings_;
  std::set<std::string> secret_stages_;
};

// Gives each node a stand-in that waits for the same uncached steps, and for nothing else.
class UncachedWaits {
 public:
  UncachedWaits(Graph& graph, const std::map<MachineIndex, std::size_t>& last_cached)
      : graph_(graph), last_cached_(last_cached), nothing_(graph.add({})) {}

  NodeId stand_in_for(NodeId id) {
    if (const auto found = known_.find(id); found != known_.end()) return found->second;
    const auto node = graph_.nodes[id];
    if (node.kind == Node::Kind::boot) return nothing_;
    const auto last = last_cached_.find(node.at.machine);
    if (node.kind == Node::Kind::step && (last == last_cached_.end() || node.at.position > last->second)) {
      return id;
    }
    const auto stand_in = known_[id] = graph_.add({.quorum = node.quorum});
    for (const auto other : node.waits) {
      const auto awaited = stand_in_for(other);
      graph_.nodes[stand_in].waits.push_back(awaited);
    }
    return stand_in;
  }

 private:
  Graph& graph_;
  const std::map<MachineIndex, std::size_t>& last_cached_;
  NodeId nothing_;
  std::map<NodeId, NodeId> known_;
};

// The outputs of a cached stage are known once its machine has booted.
void await_cached_outputs(Graph& graph, const StepOrder& step_order, StepId reader) {
  for (const auto& source : step_order.sources_of(reader.machine, step_order.at(reader))) {
    if (!source.stage->cache) continue;
    for (const auto writer : source.machine.empty()
                                 ? step_order.members(*source.stage)
                                 : std::vector{step_order.names().machine(source.machine)}) {
      if (writer != reader.machine)
        graph.nodes[graph.boots[reader.machine]].waits.push_back(graph.boots[writer]);
    }
  }
}

}  // namespace

std::vector<CachedStage> cached_stages_of(const StepOrder& step_order, MachineIndex machine) {
  std::vector<CachedStage> stages;
  std::vector<StepId> first;
  for (StepId id{machine}; id.position < step_order.steps(machine).size(); ++id.position) {
    const auto& ordered = step_order.at(id);
    if (ordered.step->run == Step::Run::never) continue;
    if (is_put_first_by_vprov(ordered)) {
      first.push_back(id);
      continue;
    }
    if (!is_cached(ordered)) break;
    if (stages.empty() || stages.back().stage != ordered.stage) {
      stages.push_back({ordered.stage, std::exchange(first, {})});
    }
    stages.back().steps.push_back(id);
  }
  return stages;
}

void check_cached_stages(const StepOrder& step_order, Findings& findings) {
  if (!caches_any(step_order)) return;
  CacheRules rules(step_order, findings);
  for (const auto* stage : step_order.stages()) {
    if (stage->cache) rules.check(*stage);
  }
  for (MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) rules.check(machine);
}

void hold_boots_for_images(Graph& graph, const StepOrder& step_order) {
  if (!caches_any(step_order)) return;
  std::map<MachineIndex, std::size_t> last_cached;
  for (MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
    if (!step_order.is_active(machine)) continue;
    for (const auto& cached : cached_stages_of(step_order, machine)) {
      last_cached[machine] = cached.steps.back().position;
      for (const auto step : cached.steps) await_cached_outputs(graph, step_order, step);
    }
  }
  UncachedWaits waits(graph, last_cached);
  for (const auto& [machine, position] : last_cached) {
    const auto stand_in = waits.stand_in_for(graph.node_of({machine, position}));
    graph.nodes[graph.boots[machine]].waits.push_back(stand_in);
  }
  try {
    sorted_nodes(graph, step_order);
  } catch (const Error& loop) {
    const auto& problem = loop.problems().front();
    throw Error(problem.where, problem.what,
                "A machine boots only when its cached stages are built. Give those after: [], or put them "
                "first.");
  }
}

}  // namespace vprov::plan
