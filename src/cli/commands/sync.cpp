#include "cli/commands.h"
#include "cli/launch.h"

namespace vprov::cli {
namespace {

int run_sync(const Arguments& arguments) {
  Session session(arguments);
  Launch launch(session);
  auto machines = launch.targets();
  if (arguments.words.empty()) launch.keep_autostarting(machines);
  return launch.run(launch.request(plan::Mode::sync, machines), arguments.argv);
}

}  // namespace

Command sync_command() {
  return {.name = "sync",
          .summary = "Like up, and run the steps that are new, failed or changed",
          .example = "vprov sync --yes",
          .words = "[machines]",
          .options = run_options({{"-y,--yes", "Do not ask first"},
                                  {"--provider", "Create new machines with this provider", "NAME"}}),
          .run = run_sync};
}

}  // namespace vprov::cli
