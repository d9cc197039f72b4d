#include "cli/commands.h"

namespace vprov::cli {

std::vector<Command> all_commands() {
  return {config_command()};
}

}  // namespace vprov::cli
