#include "ops/inspect/validate.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "box/box.h"
#include "cache/check.h"
#include "cache/upkeep.h"
#include "ops/inspect/fold_notices.h"
#include "plan/cached_stages.h"
#include "sdk/modules.h"
#include "steps/host_files/host_files.h"

namespace vprov::ops {
namespace {

class StepChecker {
 public:
  StepChecker(const fs::path& root, Findings& findings) : files_(root), findings_(findings) {}

  void check(const Step& step) {
    check(step.watch, step.where);
    const auto* script = step.as<Script>();
    // That it exists is the language's check.
    if (script != nullptr && script->path && is_new(*script->path) &&
        !files_.matches(*script->path).empty()) {
      findings_.attempt([&] { files_.script(step); });
    }
  }

  void check(const Watch& watch, const Location& where) {
    for (const auto& pattern : watch.paths) {
      if (is_new("watch " + pattern) && files_.matches(pattern).empty()) {
        findings_.notice({fmt::format("watch: '{}' matches no file and no stage", pattern), where,
                          "Paths start from the project's folder."});
      }
    }
  }

 private:
  bool is_new(const std::string& what) { return seen_.insert(what).second; }

  HostFiles files_;
  Findings& findings_;
  std::set<std::string> seen_;
};

void check_steps(const Project& project, Findings& findings) {
  StepChecker checker(project.root, findings);
  std::set<std::string> closing;
  for (const auto& stage : project.stages) {
    checker.check(stage.watch, stage.where);
    if (stage.last) checker.check(*stage.last);
    if (!stage.rerun) closing.insert(stage.name);
  }
  for (const auto& machine : project.machines) {
    for (const auto& step : machine.steps) {
      checker.check(step);
      if (step.run != Step::Run::always || !closing.contains(step.stage)) continue;
      findings.notice(
          {fmt::format("run: \"always\" has no effect once the stage '{}' is closed by rerun: false",
                       step.stage),
           step.where, "Move the step to a stage without rerun: false."});
    }
    for (const auto* hooks : {&machine.on_error, &machine.on_destroy, &machine.tests}) {
      for (const auto& hook : *hooks) {
        for (const auto& step : hook.steps) checker.check(step);
      }
    }
  }
}

void check_providers(const Project& project, Cluster& cluster, Findings& findings) {
  const auto installed = installed_providers();
  for (const auto& machine : project.machines) {
    findings.attempt([&] { machine.spec.ssh.flag("peer_keys"); });  // With or without SSH.
    // The language has reported the others.
    if (std::ranges::count(installed, machine.spec.provider) == 0) continue;
    findings.attempt([&] {
      const auto& provider = cluster.provider(machine.spec.provider);
      provider.check(machine.spec, findings);
      const auto traits = provider.traits(machine.spec);
      if (traits.needs_box) box::check(machine.spec.vm, findings);
      for (const auto& call : machine.spec.vm.calls) {
        if (traits.cloud_init || call.name != "cloud_init") continue;
        findings.notice({"config.vm.cloud_init has no effect on " + machine.spec.provider, call.where});
      }
    });
  }
}

// False if a rule is broken, which the graph would report again as a loop.
bool check_cache(const plan::StepOrder& step_order, Cluster& cluster, Providers providers,
                 Findings& findings) {
  if (std::ranges::none_of(step_order.stages(), &Stage::cache)) return true;
  const auto known = findings.errors().size();
  findings.attempt(cache::size_bound);
  plan::check_cached_stages(step_order, findings);
  cache::check_scripts(step_order, findings);
  // A provider may be missing, or unable to read its settings, if there are errors.
  if (providers == Providers::checked && known == 0) {
    for (plan::MachineIndex machine = 0; machine < step_order.machine_count(); ++machine) {
      cache::check_provider(step_order, machine, cluster.provider(step_order.machine(machine).spec.provider),
                            findings);
    }
  }
  return findings.errors().size() == known;
}

}  // namespace

const Project& validate(Session& session, Providers providers) {
  const auto& project = session.project();
  auto findings = project.findings;
  check_steps(project, findings);
  if (providers == Providers::checked) check_providers(project, session.cluster(), findings);
  findings.attempt([&] {
    // Every machine counts as present, so that a fault does not wait for the day that one is started.
    std::set<std::string> all;
    for (const auto& machine : project.machines) all.insert(machine.spec.name);
    const plan::StepOrder step_order(project, all);
    if (check_cache(step_order, session.cluster(), providers, findings)) plan::build_graph(step_order);
  });
  findings.throw_errors();
  for (const auto& notice : fold_notices(findings.notices())) session.warn(notice);
  return project;
}

}  // namespace vprov::ops
