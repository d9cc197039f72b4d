#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "model/project.h"
#include "state/store.h"

namespace vprov {

// A project's machines as they are stored, and as they were last seen. It contacts no engine.
// Calls that name a machine may run side by side for different machines. The others may not.
class Registry {
 public:
  explicit Registry(const Store& store) : store_(store) { load(); }

  void load();
  // Takes the order, and the settings that need no reload, from today's file.
  void follow(const Project& project);

  // In the file's order, those that only have an address included.
  std::vector<const MachineState*> all() const;
  std::map<std::string, std::vector<MachineState*>> by_provider();
  const MachineState* find(const std::string& name) const;
  MachineState& at(const std::string& name) { return entries_.at(name).state; }
  bool exists(const std::string& name) const;
  std::set<std::string> existing() const;

  // Adds it unless it is there. Nothing is stored yet.
  MachineState& add(const MachineSpec& spec);
  // With its folder.
  void erase(const std::string& name);

  // Until it is set, a machine counts as not created.
  Observed observed(const std::string& name) const;
  bool is_running(const std::string& name) const { return observed(name).power == Power::running; }
  void set_observed(const std::string& name, Observed observed);
  void set_power(const std::string& name, Power power);
  // This command has started it.
  void set_booted(const std::string& name);
  // Any thread may ask for these and for observed(), whatever others are doing.
  std::vector<Instance> running() const;
  // If it runs, and this command has not started it.
  std::optional<Instance> running_from_before(const std::string& name) const;

 private:
  struct Entry {
    MachineState state;
    Observed observed;
    bool booted = false;
  };

  const Store& store_;
  std::map<std::string, Entry> entries_;
  mutable std::mutex observed_mutex_;
  MachineStates running_;  // Copies, since workers change the entries.
};

}  // namespace vprov
