#include "steps/hooks.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/text.h"
#include "model/members.h"
#include "plan/order/step_order.h"

namespace vprov {

VPROV_JSON_MEMBERS(ResolvedStep, step, secrets)
VPROV_JSON_MEMBERS(StoredHook, run_on, where, actions, obstacle)

StepResult execute_hook(const std::vector<ResolvedStep>& steps, const std::string& kind, StepContext context,
                        Cluster& cluster) {
  StepResult result{context.outputs};
  if (context.attempt.empty()) context.attempt = random_hex(8);
  const auto whose =
      context.subject == context.machine ? kind : fmt::format("{} of {}", kind, context.subject);
  std::set<std::string> untouched;
  for (const auto& [file, bytes] : context.outputs) untouched.insert(file);
  for (const auto& resolved : steps) {
    context.label = fmt::format("{}: {}", whose, plan::label_of(resolved.step));
    context.log = Store::log_folder(context.subject) /
                  fmt::format("{}-{}-{}.log", file_name_for(context.stage), kind, resolved.step.where.line);
    context.outputs = result.outputs;
    result = execute(resolved, context, cluster);
    if (!result.succeeded()) break;
    if (resolved.step.writes_outputs()) {
      std::erase_if(untouched, [&](const std::string& file) { return !result.untouched.contains(file); });
    } else {
      result.outputs = context.outputs;
    }
  }
  result.untouched = std::move(untouched);
  return result;
}

std::string encode_hooks(const std::vector<StoredHook>& hooks) {
  std::string bytes;
  Json::to_cbor(hooks, bytes);
  return bytes;
}

std::vector<StoredHook> decode_hooks(const std::string& bytes) {
  return Json::from_cbor(bytes);
}

}  // namespace vprov
