#include "cli/triggers.h"

#include <algorithm>

#include "run/performance.h"
#include "run/workers.h"

namespace vprov::cli {
namespace {

void fire(Session& session, const std::vector<Trigger>& triggers, const std::string& event,
          const std::string& machine) {
  if (!run::has_triggers(triggers, event)) return;
  // A trigger may ask how the machines are, but must also be able to start the engine.
  run::problems_of([&] { session.cluster().observe(); });
  run::Masker masker;
  run::recall_secrets(session.cluster(), masker);
  const auto outcome = run::perform_triggers(triggers, event, machine, session.cluster(), masker);
  if (outcome.succeeded()) return;
  Summary summary{.interrupted = outcome.interrupted};
  if (outcome.failure) summary.failures = {*outcome.failure};
  throw Exit{session.report_failure(summary, {})};
}

}  // namespace

void fire_triggers(Session& session, const std::string& event, const std::vector<std::string>& machines) {
  const auto* project = session.project_if_readable();
  if (project == nullptr) return;
  for (const auto& machine : project->machines) {
    if (machine.triggers.empty() || std::ranges::count(machines, machine.spec.name) == 0) continue;
    fire(session, machine.triggers, event, machine.spec.name);
  }
}

std::function<int(const Arguments&)> in_session(std::function<int(Session&)> body, Chatter chatter) {
  return [body = std::move(body), chatter](const Arguments& arguments) {
    Session session(arguments, chatter);
    std::vector<Trigger> triggers;
    // The command reports an unreadable file, if it needs the file.
    run::problems_of([&] { triggers = session.project().triggers; });
    fire(session, triggers, "before " + arguments.command, {});
    const int status = body(session);
    if (status == 0) fire(session, triggers, "after " + arguments.command, {});
    return status;
  };
}

}  // namespace vprov::cli
