#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/triggers.h"

namespace vprov::cli {

Command up_command() {
  return {.name = "up",
          .summary = "Create and start machines, and finish their first provisioning",
          .example = "vprov up web --provider docker",
          .words = "[machines]",
          .options = boot_options({{"--provider", "Create new machines with this provider", "NAME"},
                                   {"--destroy-on-error,!--no-destroy-on-error",
                                    "After a failure, destroy the machines that this run created"},
                                   {"--install-provider,!--no-install-provider",
                                    "For Vagrant's scripts; vprov installs nothing"}}),
          .run = in_session([](Session& session) { return Launch(session).bring_up(plan::Mode::up); })};
}

}  // namespace vprov::cli
