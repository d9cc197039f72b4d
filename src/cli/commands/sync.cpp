#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/triggers.h"

namespace vprov::cli {

Command sync_command() {
  return {.name = "sync",
          .summary = "Like up, and run the steps that are new, failed or changed",
          .example = "vprov sync --yes",
          .words = "[machines]",
          .options = run_options({{"-y,--yes", "Do not ask first"},
                                  {"--provider", "Create new machines with this provider", "NAME"}}),
          .run = in_session([](Session& session) { return Launch(session).bring_up(plan::Mode::sync); })};
}

}  // namespace vprov::cli
