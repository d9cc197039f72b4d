#include "cli/commands.h"

namespace vprov::cli {

std::vector<Command> all_commands() {
  return {};
}

}  // namespace vprov::cli
