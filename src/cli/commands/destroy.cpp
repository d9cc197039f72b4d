#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/removal.h"
#include "cli/triggers.h"

namespace vprov::cli {
namespace {

int run_destroy(Session& session) {
  const auto& arguments = session.arguments();
  session.begin_changes();
  const auto selected = session.select(arguments.words);
  auto& cluster = session.cluster();
  session.printer().align(selected, {});

  std::vector<std::string> doomed;
  std::vector<std::string> absent;
  std::size_t declined = 0;
  for (auto name = selected.rbegin(); name != selected.rend(); ++name) {
    if (!cluster.exists(*name)) {
      cluster.task(absent.emplace_back(*name)).say("not created");
    } else if (arguments.flag("force") ||
               confirm(fmt::format("Destroy the machine '{}'?", *name), "--force")) {
      doomed.push_back(*name);
    } else {
      ++declined;
    }
  }
  std::ranges::reverse(doomed);

  if (!session.store().id().empty()) {
    session.listen_for_interrupts();
    cluster.observe();
    remove_machines(session, doomed,
                    {.hooks = !arguments.flag("no-hooks"),
                     .halt_first = arguments.flag("graceful"),
                     .parallel = arguments.choice("parallel").value_or(true)});
    for (const auto& name : doomed) fs::remove_all(session.store().folder() / Store::log_folder(name));
  }
  fire_triggers(session, "after destroy", absent);
  if (declined == 0) return 0;
  return doomed.empty() ? 1 : 2;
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
                      {"--parallel,!--no-parallel", "Remove them side by side (the default), or one by one"}},
          .run = in_session(run_destroy)};
}

}  // namespace vprov::cli
