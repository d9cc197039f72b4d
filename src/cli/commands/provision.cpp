#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/triggers.h"

namespace vprov::cli {
namespace {

int run_provision(Session& session) {
  const auto& arguments = session.arguments();
  if (arguments.flag("force") && !arguments.value("stage")) {
    throw Error("--force reopens one stage", "Name it: vprov provision --stage NAME --force");
  }
  Launch launch(session);
  auto& cluster = session.cluster();
  auto machines = launch.targets();
  std::erase_if(machines, [&](const std::string& name) {
    if (!cluster.is_running(name)) {
      cluster.task(name).warn("not running, so not provisioned; 'vprov up' starts it");
    }
    return !cluster.is_running(name);
  });
  if (machines.empty()) return 0;

  auto request = launch.request(plan::Mode::provision, machines);
  request.boots = plan::Boots::none;
  request.force = arguments.flag("force");
  request.running.insert(machines.begin(), machines.end());
  for (const auto& name : machines) {
    const auto stages = session.store().history(name).stages;
    if (request.force || !stages.contains(request.stage) || !stages.at(request.stage).closed) continue;
    cluster.task(name).warn("rerun: false has closed the stage here; --force runs it again");
  }
  return launch.run(request, arguments.argv);
}

}  // namespace

Command provision_command() {
  return {.name = "provision",
          .summary = "Run the steps of running machines again",
          .example = "vprov provision --stage configure",
          .words = "[machines]",
          .options =
              run_options({{"--provision-with", "Run only the provisioners with these names or types", "A,B"},
                           {"--stage", "Run only this stage", "NAME"},
                           {"--force", "With --stage: run it although rerun: false has closed it"}}),
          .run = in_session(run_provision)};
}

}  // namespace vprov::cli
