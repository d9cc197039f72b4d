#pragma once

#include "cache/recipe_reader.h"
#include "cache/supplier.h"
#include "plan/changes/dirty_check.h"
#include "run/project_records.h"

namespace vprov::run {

// Gives new machines the images of their cached stages, and the records of the steps that those stand for.
class CachedStart {
 public:
  CachedStart(ProjectRecords& records, plan::DirtyCheck& dirty_check, Cluster& cluster)
      : records_(records),
        dirty_check_(dirty_check),
        cluster_(cluster),
        reader_(records.step_order(), cluster),
        supplier_(cluster, dirty_check.request()) {
    records.inputs().files().forget_listings();  // A trigger may have changed files since the plan was shown.
  }

  // On a worker. Calls `boot` once the machine has its image. Throws cache::BuildFailed too.
  void around_boot(plan::MachineIndex machine, const std::function<void()>& boot);

  cache::Supplier& supplier() { return supplier_; }

 private:
  using Logs = std::map<fs::path, fs::path>;  // The machine's, and the image's that they are copies of.

  struct Obtained {
    const cache::Entry& entry;
    cache::Recipe recipe;
    std::vector<Fingerprint> fingerprints;
  };

  Obtained obtain(const cache::Layer& layer, const Instance& machine, const ImageBase& base,
                  const cache::Entry* parent);
  void record(const Obtained& obtained, Logs& logs);

  ProjectRecords& records_;
  plan::DirtyCheck& dirty_check_;
  Cluster& cluster_;
  cache::RecipeReader reader_;
  cache::Supplier supplier_;
};

}  // namespace vprov::run
