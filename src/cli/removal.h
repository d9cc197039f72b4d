#pragma once

#include "cli/session.h"
#include "run/teardown.h"

namespace vprov::cli {

// Destroys existing machines, after their `on_destroy` steps. If one of those fails, it throws and destroys
// nothing. Call cluster().observe() first.
void remove_machines(Session& session, const std::vector<std::string>& machines,
                     const run::Removal& how = {});

}  // namespace vprov::cli
