#pragma once

#include "ops/run_plan.h"
#include "state/snapshot_catalog.h"

namespace vprov::ops {

struct SaveOptions {
  Selectors machines;
  std::optional<std::string> name;  // None: it is pushed, under a name of its own.
  bool replaces = false;
  bool keeps_memory = true;
};

void check_snapshot_name(const std::string& name);
void save_snapshot(Session& session, const SaveOptions& options);

struct RestoreOptions {
  RunOptions run;
  std::optional<std::string> name;  // None: the one that was pushed last.
  bool starts = true;               // Otherwise the machines stay stopped.
  bool deletes = false;             // The snapshot, if all has gone well.
  bool syncs = true;                // As in DestroyOptions.
};

RunResult restore_snapshot(Session& session, const RestoreOptions& options);
void delete_snapshot(Session& session, const Selectors& selectors, const std::string& name);
// Throws unless some machine has a snapshot of that name. Otherwise the one of each machine that has.
std::map<std::string, Snapshot> require_snapshot(Session& session, const std::string& name);
// Oldest first, each with those of the machines that it still holds.
std::vector<Snapshot> list_snapshots(Session& session, const Selectors& selectors);

}  // namespace vprov::ops
