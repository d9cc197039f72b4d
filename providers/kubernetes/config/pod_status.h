#pragma once

#include <string>

#include "base/json.h"

namespace vprov::kubernetes {

// The scheduler's words for a claim that is bound only with its pod, and that no volume fits.
inline constexpr const char* no_volume_yet = "find available persistent volumes";

struct PodStatus {
  enum class State {
    pending,
    awaits_disk,  // Only its claim's events tell whether that will pass.
    unschedulable,
    no_image,
    running,
    ended,  // Or is ending, or cannot start. Only a new pod helps.
    files_are_gone,
  };

  State state = State::pending;
  std::string reason;  // In Kubernetes' own words.

  bool is_on_its_way() const { return state == State::pending || state == State::awaits_disk; }
};

// Null stands for a pod that is not there.
PodStatus status_of(const Json& pod);

}  // namespace vprov::kubernetes
