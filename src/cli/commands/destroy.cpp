#include "ops/destroy.h"

#include "cli/commands.h"
#include "cli/invocation.h"

namespace vprov::cli {
namespace {

int run_destroy(Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  const auto result =
      ops::destroy(invocation.session, {.machines = arguments.words,
                                        .asks = !arguments.flag("force"),
                                        .hooks = !arguments.flag("no-hooks"),
                                        .syncs = !arguments.flag("no-sync"),
                                        .halt_first = arguments.flag("graceful"),
                                        .parallel = arguments.choice("parallel").value_or(true)});
  if (result.declined == 0) return 0;
  return result.destroyed == 0 ? 1 : 2;
}

}  // namespace

Command destroy_command() {
  return {.name = "destroy",
          .summary = "Run the on_destroy steps, and remove machines with all that belongs to them",
          .example = "vprov destroy -f",
          .words = "[machines]",
          .options = {{"-f,--force", "Do not ask first"},
                      {"-g,--graceful", "Shut the machines down first"},
                      {"--no-hooks", "Leave out the on_destroy steps"},
                      {"--no-sync", "Give up the files that are only in a guest's copy of a synced folder"},
                      {"--parallel,!--no-parallel", "Remove them side by side (the default), or one by one"}},
          .run = in_session(run_destroy)};
}

}  // namespace vprov::cli
