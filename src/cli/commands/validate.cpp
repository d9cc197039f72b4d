#include "cli/commands.h"
#include "cli/triggers.h"
#include "cli/validation.h"

namespace vprov::cli {
namespace {

int run_validate(Session& session) {
  validated_project(session,
                    session.arguments().flag("ignore-provider") ? Providers::ignored : Providers::checked);
  session.say("The Vagrantfile is valid.\n");
  return 0;
}

}  // namespace

Command validate_command() {
  return {.name = "validate",
          .summary = "Check the Vagrantfile, without an engine",
          .example = "vprov validate --provider libvirt",
          .options = {{"-p,--ignore-provider", "Leave out the providers' own checks"},
                      {"--provider", "Check for this provider", "NAME"}},
          .run = in_session(run_validate)};
}

}  // namespace vprov::cli
