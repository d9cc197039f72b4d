#pragma once

#include <mutex>

#include "cache/recipe.h"
#include "cache/secret_search.h"
#include "machines/cluster.h"
#include "plan/values.h"

namespace vprov::cache {

// Gathers what a project's layers read.
class RecipeReader {
 public:
  RecipeReader(const plan::StepOrder& step_order, Cluster& cluster)
      : step_order_(step_order), cluster_(cluster), secrets_(step_order.project()) {}

  // These two need the only use of their arguments. `read` throws if a value or a script is missing.
  std::vector<Fingerprint> fingerprints(const Layer& layer, plan::Values& values,
                                        plan::PlanInputs& inputs) const;
  Recipe read(const Layer& layer, plan::Values& values, const HostFiles& files) const;

  // The slow rest, for any thread: the scripts to download, each once, and the watched files. Throws
  // if the recipe has a secret.
  void complete(Recipe& recipe, const HostFiles& files);

 private:
  std::string downloaded(const Step& step);

  const plan::StepOrder& step_order_;
  Cluster& cluster_;
  SecretSearch secrets_;
  std::mutex mutex_;
  std::map<std::string, std::string> downloads_;  // By the step's options.
};

}  // namespace vprov::cache
