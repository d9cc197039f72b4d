#pragma once

#include "cache/index/entry.h"
#include "ops/session/session.h"

namespace vprov::ops {

// What a run would find in the cache for one layer of a new machine.
struct CacheLookup {
  plan::MachineIndex machine = 0;
  std::string name;
  std::vector<plan::StepId> steps;
  std::string key;  // Empty if it is not known yet.
  std::optional<cache::Entry> hit;
  std::string why_not;
  bool follows_miss = false;  // Then it misses too, whatever its key will be.
};

// For each of `machines`, from the bottom up. Builds and pulls nothing. `writers` are the uncached steps that
// will run first.
std::vector<CacheLookup> look_up_in_cache(Session& session, run::Plan& plan,
                                          const std::vector<plan::MachineIndex>& machines,
                                          const std::vector<plan::StepId>& writers = {});

// The plan's dry run, with what the cache makes of it.
std::vector<plan::Prediction> predict(Session& session, run::Plan& plan);

}  // namespace vprov::ops
