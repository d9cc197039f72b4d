#pragma once

#include "cli/command.h"

namespace vprov::cli {

// Every command, in the order of the help. Each has a file in `commands/`.
std::vector<Command> all_commands();

Command config_command();

}  // namespace vprov::cli
