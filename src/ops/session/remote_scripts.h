#pragma once

#include "ops/session/session.h"
#include "plan/request.h"

namespace vprov::ops {

// Fills in `request.downloads`. A URL that fails, or outlasts `patience`, is only warned of, so that the rest
// works offline.
void look_at_remote_scripts(Session& session, plan::Request& request, Seconds patience);

}  // namespace vprov::ops
