#include "cli/commands.h"

namespace vprov::cli {
namespace {

int run_help(const Arguments& arguments) {
  auto words = arguments.words;
  words.emplace_back("--help");
  return dispatch(all_commands(), words);
}

}  // namespace

Command help_command() {
  return {.name = "help",
          .summary = "Show a command's options and an example",
          .example = "vprov help box add",
          .words = "[COMMAND]",
          .run = run_help};
}

}  // namespace vprov::cli
