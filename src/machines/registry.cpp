#include "machines/registry.h"

#include <algorithm>

namespace vprov {

void Registry::load() {
  entries_.clear();
  running_.clear();
  for (auto& [name, state] : store_.machines()) entries_.emplace(name, Entry{std::move(state)});
}

void Registry::follow(const Project& project) {
  for (std::size_t order = 0; const auto& machine : project.machines) {
    const auto found = entries_.find(machine.spec.name);
    ++order;
    if (found == entries_.end()) continue;
    found->second.state.order = order;
    found->second.state.instance.today = std::make_shared<MachineSpec>(machine.spec);
    auto& spec = found->second.state.instance.spec;
    spec.ssh = machine.spec.ssh;
    spec.etc_hosts = machine.spec.etc_hosts;
    // "sensitive" is only ever removed: format 1 has config.vagrant.sensitive here.
    for (const auto* name : {"boot_timeout", "graceful_halt_timeout", "sensitive"}) {
      std::erase_if(spec.vm.values, [&](const Setting& setting) { return setting.name == name; });
      if (const auto* setting = machine.spec.vm.find(name)) spec.vm.values.push_back(*setting);
    }
  }
}

std::vector<const MachineState*> Registry::all() const {
  std::vector<const MachineState*> states;
  states.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) states.push_back(&entry.state);
  std::ranges::stable_sort(states, {}, &MachineState::order);
  return states;
}

std::map<std::string, std::vector<MachineState*>> Registry::by_provider() {
  std::map<std::string, std::vector<MachineState*>> groups;
  for (const auto* state : all()) groups[state->instance.spec.provider].push_back(&at(state->name()));
  return groups;
}

const MachineState* Registry::find(const std::string& name) const {
  const auto found = entries_.find(name);
  return found == entries_.end() ? nullptr : &found->second.state;
}

bool Registry::exists(const std::string& name) const {
  const auto* machine = find(name);
  return machine != nullptr && machine->exists();
}

std::set<std::string> Registry::existing() const {
  std::set<std::string> names;
  for (const auto& [name, entry] : entries_) {
    if (entry.state.exists()) names.insert(name);
  }
  return names;
}

MachineState& Registry::add(const MachineSpec& spec) {
  return entries_.try_emplace(spec.name, Entry{store_.new_machine(spec)}).first->second.state;
}

void Registry::erase(const std::string& name) {
  store_.erase_machine(name);
  entries_.erase(entries_.find(name));
}

Observed Registry::observed(const std::string& name) const {
  const std::lock_guard lock(observed_mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? Observed{} : found->second.observed;
}

void Registry::set_observed(const std::string& name, Observed observed) {
  const std::lock_guard lock(observed_mutex_);
  auto& entry = entries_.at(name);
  entry.observed = std::move(observed);
  running_.erase(name);
  if (entry.observed.power == Power::running) running_.emplace(name, entry.state);
}

void Registry::set_power(const std::string& name, Power power) {
  set_observed(name, power == Power::not_created ? Observed{} : Observed{power, observed(name).word});
}

void Registry::set_booted(const std::string& name) {
  const std::lock_guard lock(observed_mutex_);
  entries_.at(name).booted = true;
}

std::optional<Instance> Registry::running_from_before(const std::string& name) const {
  const std::lock_guard lock(observed_mutex_);
  const auto found = running_.find(name);
  if (found == running_.end() || entries_.at(name).booted) return std::nullopt;
  return found->second.instance;
}

std::vector<Instance> Registry::running() const {
  const std::lock_guard lock(observed_mutex_);
  std::multimap<std::size_t, const Instance*> in_order;
  for (const auto& [name, state] : running_) in_order.emplace(state.order, &state.instance);
  std::vector<Instance> instances;
  instances.reserve(in_order.size());
  for (const auto& [order, instance] : in_order) instances.push_back(*instance);
  return instances;
}

}  // namespace vprov
