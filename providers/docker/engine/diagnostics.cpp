#include "engine/diagnostics.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/api/ssh/ssh_link.h"
#include "engine/limits.h"
#include "engine/net/networks.h"
#include "sdk/diagnostics.h"
#include "sdk/folders/rsync.h"

namespace vprov::docker {
namespace {

std::string describe_engine(Engine& engine) {
  const auto endpoint = engine.choose_endpoint();
  std::error_code hidden;
  if (endpoint.socket == "/var/run/docker.sock" && !fs::exists(endpoint.socket, hidden) &&
      locate_program("dockerd").empty()) {
    throw Error("Docker is not installed", install_hint({"docker.io"}));
  }
  const auto version = engine.require("ask Docker for its version", {"GET", "/version"});
  return fmt::format("{}version {} at {}", engine.is_podman() ? "Podman " : "", text_at(version, "/Version"),
                     endpoint.name);
}

std::string describe_remote(Engine& engine) {
  const auto* link = engine.ssh_link();
  return (link != nullptr ? "reached " + link->describe() + "; " : "") +
         "folders are copied there, and ports open on this host";
}

std::vector<Diagnostic> diagnose_subnets(const Networks& networks,
                                         const std::vector<ContainerSpec>& container_specs) {
  Findings findings;
  for (const auto& container_spec : container_specs) {
    for (const auto& request : container_spec.networks) findings.attempt([&] { networks.check(request); });
  }
  findings.attempt([&] { networks.check_own(); });
  if (findings.errors().empty()) return {{"subnets", "no clash"}};
  std::vector<Diagnostic> diagnostics;
  for (const auto& problem : findings.errors()) diagnostics.push_back(failed_diagnostic("subnets", problem));
  return diagnostics;
}

}  // namespace

std::vector<Diagnostic> diagnose_engine(Engine& engine, const Owner& owner,
                                        const std::vector<const MachineSpec*>& machines) {
  std::vector<ContainerSpec> container_specs;
  bool copies_folders = false;
  for (const auto* machine : machines) {
    container_specs.push_back(read_container_spec(*machine, owner.root));
    copies_folders |= container_specs.back().has_ssh && std::ranges::any_of(machine->folders, uses_rsync);
  }

  std::vector diagnostics{run_check("engine", [&] { return describe_engine(engine); })};
  if (diagnostics.front().remedy.empty()) {
    if (!engine.endpoint().is_local()) diagnostics.push_back({"remote", describe_remote(engine)});
    if (engine.is_rootless()) diagnostics.push_back({"limits", describe_rootless(engine)});
    std::ranges::move(diagnose_subnets(Networks(engine, owner), container_specs),
                      std::back_inserter(diagnostics));
  }
  if (std::ranges::any_of(container_specs, &ContainerSpec::has_ssh)) {
    diagnostics.push_back(check_program("ssh", "openssh-client"));
  }
  if (copies_folders) diagnostics.push_back(check_program("rsync", "rsync"));
  return diagnostics;
}

}  // namespace vprov::docker
