#include "steps/question.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/workers.h"
#include "model/script_rules.h"
#include "steps/host_files/host_files.h"
#include "steps/step_type.h"

namespace vprov {

bool goes_last(const Stage& stage, const std::string& machine, Cluster& cluster) {
  auto& listener = cluster.services().listener;
  const StepContext context{.machine = machine, .stage = stage.name, .attempt = random_hex(8)};
  const auto limit = stage.timeout.value_or(default_wait_timeout);
  const Deadline deadline(Seconds(limit), cluster.services().stop);
  StepLog unseen(listener, {}, {});
  unseen.hold();

  bool last = false;
  const auto problems = problems_of([&] {
    auto step = *stage.last;
    std::get<Script>(step.action).text = HostFiles(cluster.store().root()).script(step);
    last = step_type(step.kind).attempt({step, context, cluster, unseen, deadline.token()}).problems.empty();
  });
  if (last) listener.on({Event::Kind::info, machine, stage.name, "goes last"});
  if (!problems.empty() && !cluster.services().stop.stop_requested()) {
    const auto cause =
        deadline.has_passed() ? fmt::format("it timed out after {} s", limit) : problems.front().what;
    listener.on({Event::Kind::warning, machine, stage.name,
                 Problem{"the script of last: gave no answer, so this machine does not go last: " + cause,
                         stage.last->where}
                     .str()});
  }
  return last;
}

}  // namespace vprov
