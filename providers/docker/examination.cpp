#include "examination.h"

#include <fmt/core.h>

#include <algorithm>

#include "networks.h"
#include "provider/checkups.h"
#include "ssh/ssh.h"

namespace vprov::docker {
namespace {

std::string describe_engine(Engine& engine) {
  const auto endpoint = find_endpoint();
  std::error_code hidden;
  if (endpoint.socket == "/var/run/docker.sock" && !fs::exists(endpoint.socket, hidden) &&
      locate_program("dockerd").empty()) {
    throw Error("Docker is not installed", "Install it: sudo apt install docker.io");
  }
  const auto version = engine.require("ask Docker for its version", {"GET", "/version"});
  return fmt::format("version {} at {}", text_at(version, "/Version"), endpoint.name);
}

std::vector<Checkup> examine_subnets(const Networks& networks, const std::vector<Recipe>& recipes) {
  Findings findings;
  for (const auto& recipe : recipes) {
    for (const auto& wish : recipe.networks) findings.attempt([&] { networks.rehearse(wish); });
  }
  findings.attempt([&] { networks.rehearse_own(); });
  if (findings.errors().empty()) return {{"subnets", "no clash"}};
  std::vector<Checkup> checkups;
  for (const auto& problem : findings.errors()) checkups.push_back(failed_checkup("subnets", problem));
  return checkups;
}

}  // namespace

std::vector<Checkup> examine_engine(Engine& engine, const Owner& owner,
                                    const std::vector<const MachineSpec*>& machines) {
  std::vector<Recipe> recipes;
  bool copies_folders = false;
  for (const auto* machine : machines) {
    recipes.push_back(read_recipe(*machine, owner.root));
    copies_folders |= recipes.back().has_ssh && std::ranges::any_of(machine->folders, ssh::uses_rsync);
  }

  std::vector checkups{check_up("engine", [&] { return describe_engine(engine); })};
  if (checkups.front().remedy.empty()) {
    std::ranges::move(examine_subnets(Networks(engine, owner), recipes), std::back_inserter(checkups));
  }
  if (std::ranges::any_of(recipes, &Recipe::has_ssh)) {
    checkups.push_back(check_program("ssh", "openssh-client"));
  }
  if (copies_folders) checkups.push_back(check_program("rsync", "rsync"));
  return checkups;
}

}  // namespace vprov::docker
