#pragma once

#include <utility>

#include "sdk/task.h"

namespace vprov {

// For work that the user need not hear of.
class SilentTask : public Task {
 public:
  explicit SilentTask(std::stop_token stop) : stop_(std::move(stop)) {}

  void say(std::string_view /*line*/) override {}
  void warn(std::string_view /*line*/) override {}
  void progress(std::string_view /*label*/, std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
  std::stop_token stop() const override { return stop_; }

 private:
  std::stop_token stop_;
};

}  // namespace vprov
