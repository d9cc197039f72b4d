#pragma once

#include <chrono>
#include <map>
#include <optional>

#include "events/summary.h"
#include "plan/graph.h"

namespace vprov::run {

// When each job ran, and which one it had to wait for.
class Timeline {
 public:
  void begin(plan::NodeId node, std::optional<plan::NodeId> held_by, Span span);
  void end(plan::NodeId node);
  // Fills in the times.
  void sum_up(Summary& summary) const;

 private:
  struct Entry {
    Span span;
    std::optional<plan::NodeId> held_by;
  };

  Seconds now() const { return std::chrono::steady_clock::now() - start_; }

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::map<plan::NodeId, Entry> entries_;
  std::optional<plan::NodeId> last_;
};

}  // namespace vprov::run
