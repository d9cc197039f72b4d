#pragma once

#include "plan/plan_inputs.h"
#include "vagrantfile/vagrantfile.h"

namespace vprov::plan {

Project evaluate(const std::string& body);

// Scripts are inline, and a blob's id is its content.
struct InlineInputs : PlanInputs {
  Content blob(const BlobId& id, const std::function<void(const Content&)>& /*meanwhile*/) override {
    return id;
  }
  std::string address(const std::string& /*machine*/) override { return {}; }
  std::vector<Json> derive(std::size_t /*reference*/, const Json& source) override { return {source}; }
  std::string script_digest(const Step& step) override { return step.as<Script>()->text.value(); }
  std::string tree_digest(const std::string& /*path*/) override { return {}; }
  std::string glob_digest(const std::string& /*pattern*/) override { return {}; }
};

}  // namespace vprov::plan
