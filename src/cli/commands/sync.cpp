#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/triggers.h"

namespace vprov::cli {
namespace {

int run_sync(Session& session) {
  Launch launch(session);
  auto machines = launch.targets();
  if (session.arguments().words.empty()) launch.keep_autostarting(machines);
  return launch.run(launch.request(plan::Mode::sync, machines), session.arguments().argv);
}

}  // namespace

Command sync_command() {
  return {.name = "sync",
          .summary = "Like up, and run the steps that are new, failed or changed",
          .example = "vprov sync --yes",
          .words = "[machines]",
          .options = run_options({{"-y,--yes", "Do not ask first"},
                                  {"--provider", "Create new machines with this provider", "NAME"}}),
          .run = in_session(run_sync)};
}

}  // namespace vprov::cli
