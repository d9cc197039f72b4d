#include "engine/project_network.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/workers.h"
#include "config/network_plan.h"
#include "config/objects.h"
#include "config/pod_status.h"
#include "engine/node_disks.h"

namespace vprov::kubernetes {
namespace {

constexpr const char* members_file = "network.json";
constexpr const char* sites_file = "sites.json";
constexpr std::size_t requests_at_once = 16;

bool is_same_place(const Json& one, const Json& other) {
  return one.at("server") == other.at("server") && one.at("namespace") == other.at("namespace");
}

}  // namespace

Json ProjectNetwork::load(const char* file) const {
  return fs::exists(owner_.folder / file) ? Json::parse(read_file(owner_.folder / file)) : Json::array();
}

void ProjectNetwork::save(const char* file, const Json& value) const {
  if (value.empty()) {
    fs::remove(owner_.folder / file);
  } else if (load(file) != value) {
    write_atomically(owner_.folder / file, to_text(value));
  }
}

void ProjectNetwork::record(const Site& site) const {
  auto addresses = Json::array({site.address()});
  for (const auto& other : load(sites_file)) {
    if (!is_same_place(other, addresses[0])) addresses.push_back(other);
  }
  save(sites_file, addresses);
}

void ProjectNetwork::set_up(const std::vector<Instance*>& machines, Task& task) {
  if (machines.empty()) return;
  assign_addresses(machines);
  std::map<Site*, std::map<std::string, Json>> services;
  std::map<std::string, std::pair<Site*, Json>> service_of;
  std::vector<std::string> missing;
  for (const auto* machine : machines) {
    auto& site = sites_.of(*machine);
    if (const auto& first = sites_.of(*machines.front()).api().context();
        first.server != site.api().context().server) {
      throw Error(machine->spec.settings_for("kubernetes").where_is("context"),
                  fmt::format("'{}' and '{}' are on two clusters, and could not reach each other",
                              machines.front()->spec.name, machine->spec.name),
                  "Give all machines the same `context`. To move them, first run `vprov destroy`.");
    }
    if (!services.contains(&site)) {
      services[&site] = site.list("services", task.stop());
      record(site);
    }
    const auto& service = services[&site][object_name(owner_.id, machine->spec.name)];
    service_of[machine->spec.name] = {&site, service};
    if (service.is_null()) missing.push_back(machine->spec.name);
  }
  const auto create = [&](const std::string& name) {
    auto& [site, service] = service_of.at(name);
    service = site->create("services", service_for(owner_.id, name), task.stop());
  };
  for_each_machine(missing, create, requests_at_once);

  auto members = Json::array();
  for (const auto* machine : machines) {
    const auto tunnel = text_at(service_of.at(machine->spec.name).second, "/spec/clusterIP");
    require_outside_networks(*machine, tunnel, "a Service");
    members.push_back(network_member(*machine, tunnel));
  }
  save(members_file, members);
}

agent::Fields ProjectNetwork::wiring(const Instance& machine) const {
  return wiring_of(owner_.id, machine.spec.name, load(members_file));
}

std::vector<Instance*> ProjectNetwork::outdated(const std::vector<Instance*>& machines, Task& task) {
  const auto members = load(members_file);
  std::map<Site*, std::map<std::string, Json>> pods;
  std::vector<Instance*> found;
  for (auto* machine : machines) {
    const auto wired = text_at(machine->notes, "/wired");
    if (wired.empty() || wired == hex_digest(agent::pack(wiring_of(owner_.id, machine->spec.name, members))))
      continue;
    auto& site = sites_.of(*machine);
    if (!pods.contains(&site)) pods[&site] = site.list("pods", task.stop());
    if (status_of(pods[&site][object_name(owner_.id, machine->spec.name)]).state ==
        PodStatus::State::running) {
      found.push_back(machine);
    }
  }
  return found;
}

void ProjectNetwork::tear_down(const std::vector<const Instance*>& machines, Task& task) {
  auto kept = Json::array();
  for (const auto& address : load(sites_file)) {
    if (!sweep(address, machines, task)) kept.push_back(address);
  }
  save(sites_file, kept);
  if (machines.empty()) save(members_file, Json::array());
}

// Returns whether nothing is left there.
bool ProjectNetwork::sweep(const Json& address, const std::vector<const Instance*>& machines, Task& task) {
  // The context may have got another name, or the cluster another address.
  Site* site = nullptr;
  bool is_certain = false;
  for (const auto& context : {text_at(address, "/context"), std::string()}) {
    problems_of([&] {
      auto& candidate = sites_.open(context, address.at("namespace"));
      const auto now = candidate.address();
      const bool has_same_authority =
          !text_at(now, "/authority").empty() && now.at("authority") == address.at("authority");
      if (is_certain || (!is_same_place(now, address) && !has_same_authority)) return;
      is_certain = is_same_place(now, address);
      if (site == nullptr || is_certain) site = &candidate;
    });
  }
  if (site == nullptr) {
    task.warn(
        fmt::format("the kubeconfig no longer leads to {}, where the project may have Services left; run "
                    "`vprov destroy` when it does",
                    describe_site(address)));
    return false;
  }

  std::set<std::string> needed;
  for (const auto* machine : machines) needed.insert(object_name(owner_.id, machine->spec.name));
  // A creation that a killed vprov had asked for may have ended after its machine's removal.
  const auto sweep_all = [&](const std::string& resource) {
    std::vector<std::string> unneeded;
    for (const auto& entry : site->list(resource, task.stop())) {
      if (!needed.contains(entry.first)) unneeded.push_back(entry.first);
    }
    const auto remove = [&](const std::string& name) {
      if (resource == "pods" || resource == claim_resource)
        return site->remove_and_wait(resource, name, Seconds(150), task);
      site->remove(resource, name, task.stop());
    };
    for_each_machine(unneeded, remove, requests_at_once);
  };
  for (const auto& resource : {std::string("pods"), claim_resource, std::string("services")})
    sweep_all(resource);
  remove_node_disks(
      *site, [&](const std::string& claim) { return !needed.contains(claim); }, task);
  if (!needed.empty()) return false;
  sweep_all("configmaps");
  site->forget_agent_map();
  return true;
}

}  // namespace vprov::kubernetes
