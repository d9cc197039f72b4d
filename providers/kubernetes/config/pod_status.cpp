#include "config/pod_status.h"

#include <fmt/core.h>

#include "agent/protocol.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "config/objects.h"

namespace vprov::kubernetes {
namespace {

using State = PodStatus::State;

std::string reason_in(const Json& status) {
  const auto message = text_at(status, "/message");
  return text_at(status, "/reason") + (message.empty() ? "" : ": " + std::string(trim(message)));
}

Json item_with(const Json& list, const char* key, const char* value) {
  for (const auto& item : list) {
    if (member(item, key) == value) return item;
  }
  return {};
}

}  // namespace

PodStatus status_of(const Json& pod) {
  if (pod.is_null()) return {State::ended, "it has been deleted"};
  const auto& status = member(pod, "/status");
  const auto& conditions = member(status, "/conditions");
  if (const auto eviction = item_with(conditions, "/type", "DisruptionTarget");
      member(eviction, "/status") == "True") {
    return {State::ended, reason_in(eviction)};
  }
  if (!member(pod, "/metadata/deletionTimestamp").is_null()) return {State::ended, "it is being deleted"};
  const auto phase = text_at(status, "/phase");
  if (phase == "Failed" && status.contains("reason")) return {State::ended, reason_in(status)};

  const auto container = item_with(member(status, "/containerStatuses"), "/name", container_name);
  if (const auto& end = member(container, "/state/terminated"); !end.is_null()) {
    const auto& code = member(end, "/exitCode");
    const bool is_loss = code == agent::files_are_gone && reason_in(end).ends_with("its files are gone");
    return {is_loss ? State::files_are_gone : State::ended,
            fmt::format("exit status {}, {}", to_text(code), reason_in(end))};
  }
  if (phase == "Failed" || phase == "Succeeded") return {State::ended, phase};
  if (!member(container, "/state/running").is_null()) return {State::running};

  const auto& waiting = member(container, "/state/waiting");
  const auto why = text_at(waiting, "/reason");
  if (why.find("Image") != std::string::npos || why == "RegistryUnavailable" ||
      why == "SignatureValidationFailed") {
    return {State::no_image, reason_in(waiting)};
  }
  if (why.ends_with("Error")) return {State::ended, reason_in(waiting)};

  const auto scheduling = item_with(conditions, "/type", "PodScheduled");
  if (member(scheduling, "/status") != "False") return {State::pending, why};
  const auto reason = reason_in(scheduling);
  if (member(scheduling, "/reason") != "Unschedulable") return {State::pending, reason};
  const bool is_about_claim = reason.find("PersistentVolumeClaims") != std::string::npos ||
                              reason.find("persistentvolumeclaim") != std::string::npos ||
                              reason.find(no_volume_yet) != std::string::npos;
  return {is_about_claim ? State::awaits_disk : State::unschedulable, reason};
}

}  // namespace vprov::kubernetes
