#include "ops/session/remote_scripts.h"

#include <fmt/core.h>

#include "base/deadline.h"
#include "base/formats/digest.h"
#include "base/workers.h"
#include "plan/changes/fingerprint.h"
#include "sdk/silent_task.h"
#include "steps/script_step.h"

namespace vprov::ops {
namespace {

// One step for each download, of those that may have run and that a change would run again.
std::map<std::string, const Step*> remote_steps(const Project& project, const plan::Request& request) {
  std::set<std::string> closing;
  for (const auto& stage : project.stages) {
    if (!stage.rerun) closing.insert(stage.name);
  }
  std::map<std::string, const Step*> steps;
  for (const auto& machine : project.machines) {
    if (!request.created.contains(machine.spec.name)) continue;
    for (const auto& step : machine.steps) {
      if (step.run != Step::Run::never && !closing.contains(step.stage))
        steps.emplace(plan::download_key(step), &step);
    }
  }
  steps.erase("");
  return steps;
}

}  // namespace

void look_at_remote_scripts(Session& session, plan::Request& request, Seconds patience) {
  const auto steps = remote_steps(session.project(), request);
  if (steps.empty()) return;
  const auto& services = session.cluster().services();
  const Deadline deadline(patience, services.stop);
  SilentTask task(deadline.token());
  std::vector<std::string> keys;
  keys.reserve(steps.size());
  for (const auto& [key, step] : steps) keys.push_back(key);

  std::mutex mutex;
  std::map<std::string, std::string> failures;
  for_each_machine(keys, [&](const std::string& key) {
    std::string digest;
    const auto problems =
        problems_of([&] { digest = hex_digest(download_script(*steps.at(key), services, task)); });
    const std::lock_guard lock(mutex);
    if (problems.empty()) {
      request.downloads[key] = digest;
    } else {
      failures[key] = deadline.has_passed() ? fmt::format("it did not arrive within {} s", patience.count())
                                            : problems.front().what;
    }
  });
  for (const auto& [key, cause] : failures) {
    session.warn({"cannot tell whether the script at this URL has changed: " + cause, steps.at(key)->where,
                  "It counts as unchanged. With a checksum such as sha256:, it is not looked at."});
  }
}

}  // namespace vprov::ops
