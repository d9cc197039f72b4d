#include "steps/triggers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "plan/order/step_order.h"

namespace vprov {

StepResult execute_triggers(const std::vector<Trigger>& triggers, const std::string& event,
                            const std::string& machine, Cluster& cluster) {
  for (const auto& [events, step] : triggers) {
    if (std::ranges::count(events, event) == 0) continue;
    const StepContext context{.machine = machine,
                              .label = fmt::format("{}: {}", event, plan::label_of(step)),
                              .attempt = random_hex(8)};
    if (auto result = execute({step}, context, cluster); !result.succeeded()) return result;
  }
  return {};
}

bool has_triggers(const std::vector<Trigger>& triggers, const std::string& event) {
  return std::ranges::any_of(
      triggers, [&](const Trigger& trigger) { return std::ranges::count(trigger.events, event) > 0; });
}

}  // namespace vprov
