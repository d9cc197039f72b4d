#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/triggers.h"

namespace vprov::cli {
namespace {

int run_up(Session& session) {
  Launch launch(session);
  auto machines = launch.targets();
  if (session.arguments().words.empty()) launch.keep_autostarting(machines);
  return launch.run(launch.request(plan::Mode::up, machines), session.arguments().argv);
}

}  // namespace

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
          .run = in_session(run_up)};
}

}  // namespace vprov::cli
