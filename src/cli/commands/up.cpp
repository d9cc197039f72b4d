#include "ops/up.h"

#include "cli/commands.h"
#include "cli/run_options.h"

namespace vprov::cli {
namespace {

int run_up(Invocation& invocation) {
  auto options = run_options_in(invocation.arguments);
  if (const auto stage = invocation.arguments.value("until")) {
    if (stage->empty()) throw Error("--until needs the name of a stage", "'vprov plan' lists them.");
    options.until = *stage;
  }
  const auto result = ops::up(invocation.session, options);
  const int status = invocation.console.report(result, invocation.arguments.argv);
  const bool failed = result.summary && !result.summary->succeeded() && !result.summary->interrupted;
  if (failed && invocation.arguments.flag("destroy-on-error")) ops::roll_back(invocation.session, result);
  return status;
}

}  // namespace

Command up_command() {
  return {
      .name = "up",
      .summary = "Create and start machines, and finish their first provisioning",
      .example = "vprov up web --provider docker",
      .words = "[machines]",
      .options = boot_options(cache_options(
          {{"--provider", "Create new machines with this provider", "NAME"},
           {"--until", "Stop once this stage has finished", "STAGE"},
           {"--destroy-on-error,!--no-destroy-on-error",
            "After a failure, destroy the machines that this run created"},
           {"--install-provider,!--no-install-provider", "For Vagrant's scripts; vprov installs nothing"}})),
      .run = in_session(run_up)};
}

}  // namespace vprov::cli
