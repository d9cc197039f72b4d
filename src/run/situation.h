#pragma once

#include "plan/values.h"
#include "run/action.h"
#include "run/cluster.h"
#include "run/host_files.h"

namespace vprov::run {

// Today's file, set against what has run. For the thread that decides.
class Situation : public plan::World {
 public:
  Situation(const plan::Outline& outline, Cluster& cluster);

  const plan::Outline& outline() const { return outline_; }
  const Store& store() const { return cluster_.store(); }
  plan::Ledger& ledger() { return ledger_; }
  plan::Values& values() { return values_; }

  // Takes the addresses that have been assigned since.
  void learn_addresses();
  // Takes back a logbook that a worker has changed.
  void update(plan::MachineIndex machine, plan::Logbook logbook, const Stage* stage);

  Action action_for(const Step& step);
  // Stores today's `on_destroy` steps with the stages that the machine has started.
  void attach_hooks(plan::MachineIndex machine, plan::Logbook& logbook);
  // Saves what today's file changes about the created machines' histories: hooks, moved steps, options.
  void save_histories();

  std::string blob(const BlobId& id) override { return cluster_.store().blob(id); }
  std::string address(const std::string& machine) override;
  std::vector<Json> derive(std::size_t reference, const Json& source) override;
  std::string script_digest(const Step& step) override { return files_.script_digest(step); }
  std::string tree_digest(const std::string& path) override { return files_.tree_digest(path); }
  std::string glob_digest(const std::string& pattern) override { return files_.glob_digest(pattern); }

 private:
  Json fill_in(const Json& value, Action& action);

  const plan::Outline& outline_;
  Cluster& cluster_;
  HostFiles files_;
  plan::Ledger ledger_;
  plan::Values values_;
  std::map<std::string, std::string> addresses_;
};

}  // namespace vprov::run
