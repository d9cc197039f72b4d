#pragma once

#include "machines/cluster.h"
#include "plan/plan_inputs.h"
#include "steps/host_files/host_files.h"

namespace vprov::run {

// The planner's inputs in a real project: its state, its files and its Ruby.
class ProjectInputs : public plan::PlanInputs {
 public:
  explicit ProjectInputs(Cluster& cluster);

  HostFiles& files() { return files_; }
  // Takes the addresses that have been assigned since.
  void read_addresses();

  Content blob(const BlobId& id, const std::function<void(const Content&)>& meanwhile) override {
    return cluster_.store().blob(id, meanwhile);
  }
  std::string address(const std::string& machine) override;
  std::vector<Json> derive(std::size_t reference, const Json& source) override {
    return cluster_.services().derive(reference, source);
  }
  std::string script_digest(const Step& step) override { return files_.script_digest(step); }
  std::string tree_digest(const std::string& path) override { return files_.tree_digest(path); }
  std::string glob_digest(const std::string& pattern) override { return files_.glob_digest(pattern); }

 private:
  Cluster& cluster_;
  HostFiles files_;
  std::map<std::string, std::string> addresses_;  // A copy, since workers change the registry.
};

}  // namespace vprov::run
