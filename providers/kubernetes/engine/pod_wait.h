#pragma once

#include "config/pod_status.h"
#include "engine/site.h"

namespace vprov::kubernetes {

// Returns once `pod` runs, or has ended. Throws Kubernetes' reason as soon as it is known that it will not
// start. `site.pods()` must have been started before the pod was created or read. `claim_uid` may be empty.
Json await_pod(Site& site, const Json& pod, const std::string& claim_uid, const PodSettings& settings,
               Task& task);

}  // namespace vprov::kubernetes
