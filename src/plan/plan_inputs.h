#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/streams/content.h"
#include "model/project.h"
#include "state/history.h"

namespace vprov::plan {

// What the planner cannot know without I/O or Ruby.
class PlanInputs {
 public:
  virtual ~PlanInputs() = default;

  // As Store::blob.
  virtual Content blob(const BlobId& id, const std::function<void(const Content&)>& meanwhile) = 0;
  // Empty until one is assigned.
  virtual std::string address(const std::string& machine) = 0;
  // The value after each `[]` and `apply` of a reference.
  virtual std::vector<Json> derive(std::size_t reference, const Json& source) = 0;

  // Digests of what is on the host now. Paths are relative to the project.
  virtual std::string script_digest(const Step& step) = 0;
  virtual std::string tree_digest(const std::string& path) = 0;
  virtual std::string glob_digest(const std::string& pattern) = 0;
};

}  // namespace vprov::plan
