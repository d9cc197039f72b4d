#include "ops/inspect/plan.h"

#include "base/workers.h"
#include "machines/observe.h"
#include "ops/inspect/validate.h"
#include "ops/preflight.h"
#include "ops/session/remote_scripts.h"
#include "ops/up.h"

namespace vprov::ops {

std::unique_ptr<run::Plan> plan_sync(Session& session, const Selectors& selectors) {
  const auto& project = validate(session);
  auto& registry = session.registry();
  for (const auto& name : registry.existing()) registry.set_power(name, Power::running);
  for (const auto& problem : problems_of([&] { machines::observe(session.cluster()); })) {
    session.warn({problem.what,
                  {},
                  "The plan takes the machines to be running. 'sync' also starts those that are not."});
  }
  auto request = up_request(session, plan::Mode::sync, {selectors});
  // `sync` makes anew what has been removed outside vprov.
  std::erase_if(request.created, [&](const std::string& name) {
    return !registry.at(name).is_whole() || registry.observed(name).power == Power::not_created;
  });
  look_at_remote_scripts(session, request, Seconds(2));
  auto plan = std::make_unique<run::Plan>(project, std::move(request), session.cluster());
  report_drift(session, *plan);
  return plan;
}

}  // namespace vprov::ops
