#pragma once

#include "plan/graph.h"
#include "plan/logbook.h"
#include "plan/request.h"

namespace vprov::plan {

// The graph of one run: the targets and what they wait for, with batches and leading steps put in line.
Graph graph_for(const Request& request, const Outline& outline, const Ledger& ledger);

}  // namespace vprov::plan
