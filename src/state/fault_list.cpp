#include "state/fault_list.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/quantities.h"
#include "base/text.h"
#include "model/members.h"
#include "state/document.h"

namespace vprov {

NLOHMANN_JSON_SERIALIZE_ENUM(NetworkFault::Kind, {{NetworkFault::Kind::cut, "cut"},
                                                  {NetworkFault::Kind::loss, "loss"},
                                                  {NetworkFault::Kind::delay, "delay"}})
VPROV_JSON_MEMBERS(NetworkIdentity, macs, addresses)

void from_json(const Json& json, NetworkFault& fault) {
  fault = {json.at("kind"),
           json.at("machines"),
           json.at("peers"),
           json.at("one_way"),
           json.at("percent"),
           std::chrono::microseconds(json.at("delay_us").get<std::int64_t>()),
           std::chrono::microseconds(json.at("jitter_us").get<std::int64_t>())};
}

void to_json(Json& json, const NetworkFault& fault) {
  json = {{"kind", fault.kind},
          {"machines", fault.machines},
          {"peers", fault.peers},
          {"one_way", fault.one_way},
          {"percent", fault.percent},
          {"delay_us", fault.delay.count()},
          {"jitter_us", fault.jitter.count()}};
}

VPROV_JSON_MEMBERS(FaultList, faults, identities, pending)

namespace {

fs::path fault_list_file(const Store& store) {
  return store.folder() / "faults.json";
}

bool overrides_wholly(const NetworkFault& newer, const NetworkFault& older) {
  const auto spans = [&](const auto& machines, const auto& peers) {
    return std::ranges::includes(newer.machines, machines) && std::ranges::includes(newer.peers, peers);
  };
  if (newer.kind != older.kind) return false;
  if (newer.one_way) return older.one_way && spans(older.machines, older.peers);
  return spans(older.machines, older.peers) || spans(older.peers, older.machines);
}

void impair(Impairment& direction, const NetworkFault& fault) {
  if (fault.kind == NetworkFault::Kind::cut) direction.cut = true;
  if (fault.kind == NetworkFault::Kind::loss) direction.loss = fault.percent;
  if (fault.kind == NetworkFault::Kind::delay) {
    direction.delay = fault.delay;
    direction.jitter = fault.jitter;
  }
}

}  // namespace

bool NetworkFault::has_pair() const {
  return !machines.empty() && !peers.empty() && (machines.size() > 1 || machines != peers);
}

std::string NetworkFault::kind_name() const {
  return Json(kind);
}

std::string NetworkFault::effect() const {
  if (kind == Kind::cut) return "cut";
  if (kind == Kind::loss) return fmt::format("{}% loss", percent);
  const auto steady = short_duration_text(delay) + " delay";
  return jitter.count() == 0 ? steady : fmt::format("{} with {} jitter", steady, short_duration_text(jitter));
}

std::string NetworkFault::str() const {
  return fmt::format("{} {} {} {} {}", effect(), one_way ? "from" : "between",
                     first_few({machines.begin(), machines.end()}), one_way ? "to" : "and",
                     first_few({peers.begin(), peers.end()}));
}

FaultList FaultList::read(const Store& store) {
  FaultList list;
  read_document(fault_list_file(store), [&](const Json& json) { json.get_to(list); });
  return list;
}

void FaultList::save(const Store& store) const {
  if (faults.empty() && pending.empty()) {
    fs::remove(fault_list_file(store));
  } else {
    write_document(fault_list_file(store), *this);
  }
}

void FaultList::add(const NetworkFault& fault) {
  std::erase_if(faults, [&](const NetworkFault& older) { return overrides_wholly(fault, older); });
  faults.push_back(fault);
}

void FaultList::heal(const std::vector<std::string>& machines) {
  for (auto& fault : faults) {
    for (const auto& machine : machines) {
      fault.machines.erase(machine);
      fault.peers.erase(machine);
    }
  }
  std::erase_if(faults, [](const NetworkFault& fault) { return !fault.has_pair(); });
}

std::set<std::string> FaultList::involved() const {
  std::set<std::string> names;
  for (const auto& fault : faults) {
    names.insert(fault.machines.begin(), fault.machines.end());
    names.insert(fault.peers.begin(), fault.peers.end());
  }
  return names;
}

std::vector<FaultyLink> FaultList::links_of(const std::string& machine) const {
  std::map<std::string, FaultyLink> by_peer;
  for (const auto& fault : faults) {
    const auto impair_all = [&](const std::set<std::string>& others, bool incoming, bool outgoing) {
      for (const auto& other : others) {
        if (incoming) impair(by_peer[other].incoming, fault);
        if (outgoing) impair(by_peer[other].outgoing, fault);
      }
    };
    if (fault.machines.contains(machine)) impair_all(fault.peers, !fault.one_way, true);
    if (fault.peers.contains(machine)) impair_all(fault.machines, true, !fault.one_way);
  }
  by_peer.erase(machine);
  std::vector<FaultyLink> links;
  for (auto& [peer, link] : by_peer) {
    if (identities.contains(peer)) link.peer = identities.at(peer);
    links.push_back(std::move(link));
  }
  return links;
}

}  // namespace vprov
