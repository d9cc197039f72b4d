#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "ui/json_parts.h"

namespace vprov::cli {
namespace {

// What the file sees as ARGV.
std::vector<std::string> argv_for_file(const Arguments& arguments) {
  const auto command = arguments.value("as");
  if (!command) return arguments.argv;
  std::vector<std::string> known;
  for (const auto& each : all_commands()) known.push_back(each.name);
  if (std::ranges::count(known, *command) == 0) {
    throw Error("--as names '" + *command + "', which is not a command",
                suggest(*command, known, "For example: vprov config --as up"));
  }
  if (const auto provider = arguments.value("provider")) return {*command, "--provider", *provider};
  return {*command};
}

int print_config(const Arguments& arguments) {
  auto for_file = arguments;
  for_file.argv = argv_for_file(arguments);
  ui::print_json(Invocation(for_file, Events::on_stderr).session.vagrantfile().config(), 2);
  return 0;
}

}  // namespace

Command config_command() {
  return {.name = "config",
          .summary = "Print the evaluated Vagrantfile",
          .example = "vprov config --json | jq '.machines[].name'",
          .options = {{"--json", "Print JSON, which is the only format"},
                      {"--as", "Evaluate the file as this command does, side effects included", "COMMAND"},
                      {"--provider", "The provider of new machines", "NAME"}},
          .run = print_config};
}

}  // namespace vprov::cli
