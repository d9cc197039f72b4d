#include "ops/inspect/doctor.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "base/workers.h"
#include "model/provider_aliases.h"
#include "ops/box_images.h"
#include "ops/inspect/validate.h"
#include "sdk/diagnostics.h"
#include "sdk/modules.h"

namespace vprov::ops {
namespace {

using MachinesByProvider = std::map<std::string, std::vector<const MachineSpec*>>;

// The folder need not exist yet.
Diagnostic check_writable(const std::string& subject, const fs::path& folder) {
  auto nearest = fs::absolute(folder);
  std::error_code hidden;
  while (!fs::exists(nearest, hidden)) nearest = nearest.parent_path();
  if (::access(nearest.c_str(), W_OK | X_OK) == 0) return {subject, folder};
  return {subject, fmt::format("you cannot write to {}", nearest.string()),
          fmt::format("Make it yours: sudo mkdir -p {0} && sudo chown -R \"$USER\" {0}",
                      shell_quote(folder.string()))};
}

std::vector<Diagnostic> check_vagrantfile(Session& session, MachinesByProvider& needed) {
  std::vector<Diagnostic> diagnostics;
  try {
    const auto& project = validate(session);
    for (const auto& machine : project.machines) needed[machine.spec.provider].push_back(&machine.spec);
    diagnostics.push_back({"Vagrantfile", counted(project.machines.size(), "machine")});
  } catch (const Error& error) {
    for (const auto& problem : error.problems())
      diagnostics.push_back(failed_diagnostic("Vagrantfile", problem));
  }
  diagnostics.push_back(
      check_writable("id folder", Dotfolder::of_project(session.store().root()).id_file().parent_path()));
  return diagnostics;
}

// What its first machine can have, in the words of docs/providers.md.
Diagnostic list_features(Provider& provider, const std::vector<const MachineSpec*>& machines) {
  const auto traits = provider.traits(machines.empty() ? MachineSpec{} : *machines.front());
  std::vector<std::string> offered;
  for (const auto& [has, name] : {std::pair{traits.private_networks, "private networks"},
                                  {traits.forwarded_ports, "forwarded ports"},
                                  {traits.synced_folders, "synced folders"},
                                  {traits.cloud_init, "cloud-init"},
                                  {traits.suspend, "suspend"},
                                  {provider.network_faults() != nullptr, "network faults"},
                                  {provider.snapshots() != nullptr, "snapshots"},
                                  {provider.stage_images() != nullptr, "cached stages"}}) {
    if (has) offered.emplace_back(name);
  }
  return {"features", offered.empty() ? "the life cycle only" : join(offered)};
}

std::vector<Diagnostic> check_provider(Session& session, const std::string& name,
                                       const std::vector<const MachineSpec*>& machines) {
  try {
    auto& provider = session.cluster().provider(name);
    auto diagnostics = provider.diagnose(machines);
    if (diagnostics.empty()) diagnostics.push_back({"module", "loads"});
    diagnostics.push_back(list_features(provider, machines));
    return diagnostics;
  } catch (const Error& error) {
    return {failed_diagnostic("module", error.problems().front())};
  }
}

bool needs_boxes(Session& session, const MachinesByProvider& providers) {
  bool needed = false;
  for (const auto& entry : providers) {
    // check_provider reports a module that does not load.
    problems_of([&] {
      const auto& provider = session.cluster().provider(entry.first);
      if (entry.second.empty()) needed |= provider.traits({}).needs_box;
      for (const auto* spec : entry.second) needed |= provider.traits(*spec).needs_box;
    });
  }
  return needed;
}

}  // namespace

DoctorReport doctor(Session& session) {
  MachinesByProvider providers;
  auto own = session.has_file() ? check_vagrantfile(session, providers) : std::vector<Diagnostic>{};
  own.push_back(check_writable("state", state_home()));
  const bool all_needed = !providers.empty();
  const auto& chosen = session.options().provider;
  // A provider learns from a machine by which of its names it was asked for.
  const MachineSpec blank{.provider = provider_called(chosen), .providers = {{chosen, {}}}};
  if (!chosen.empty() && !all_needed)
    providers.try_emplace(blank.provider, blank.provider == chosen ? 0 : 1, &blank);
  if (providers.empty()) {
    for (const auto& name : installed_providers()) providers.try_emplace(name);
  }
  if (needs_boxes(session, providers)) own.push_back(check_writable("boxes", data_home()));

  DoctorReport report{{{"vprov", own}}};
  for (const auto& [name, machines] : providers) {
    if (is_sound(report.sections.emplace_back(name, check_provider(session, name, machines)).second))
      report.ready.push_back(name);
  }
  report.usable =
      is_sound(own) && (all_needed ? report.ready.size() == providers.size() : !report.ready.empty());
  if (!report.usable && session.has_file()) report.advice = advise_containers(session);
  return report;
}

}  // namespace vprov::ops
