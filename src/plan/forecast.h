#pragma once

#include <string>
#include <vector>

#include "plan/graph.h"
#include "plan/logbook.h"
#include "plan/request.h"
#include "plan/world.h"

namespace vprov::plan {

struct Prospect {
  enum class Runs { no, possibly, certainly };

  Runs runs = Runs::no;
  std::string reason;
};

// By node: what a run would do if nothing failed.
std::vector<Prospect> forecast(const Request& request, const Outline& outline, const Graph& graph,
                               const Ledger& ledger, World& world);

}  // namespace vprov::plan
