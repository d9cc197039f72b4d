#pragma once

#include <memory>

#include "cli/session.h"
#include "run/planning.h"

// What happens between a plan and its run.
namespace vprov::cli {

// Throws if Vagrant itself has created one of the machines that the run would create.
void refuse_vagrants_machines(Session& session, const run::Planning& planning);

// Throws if a step that is sure to run lacks a program on the workstation.
void refuse_missing_programs(run::Planning& planning);

// Warns of machines that are no longer as the file says, or no longer in it.
void report_drift(Session& session, const run::Planning& planning);

// Gets boxes, gives stopped machines their new settings, assigns addresses and spreads names.
// A new box may bring settings of its own, and then `planning` is made again.
void prepare_machines(Session& session, std::unique_ptr<run::Planning>& planning);

}  // namespace vprov::cli
