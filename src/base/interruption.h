#pragma once

#include <stop_token>

// Ctrl-C, for a wait that has no task to ask: one for a host that may be away.
namespace vprov {

// The program fires it. Copies share their state.
std::stop_source interruption_source();

// Never fires if Ctrl-C has been pressed already, since what waits then is clearing up.
std::stop_token coming_interruption();

}  // namespace vprov
