#pragma once

#include "base/stop.h"
#include "engine/api/engine.h"
#include "sdk/provider.h"

// The engine finishes a creation that vprov has hung up on, and shows nothing of it until then. So each
// request leaves a note for as long as it is under way.
namespace vprov::docker {

inline constexpr Seconds usual_creation_timeout(10);

// `result` is the path at which the new thing can be inspected. After `timeout` vprov stops waiting, since
// the request may never have left.
Reply send_creation(Engine& engine, const Owner& owner, Request request, const std::string& result,
                    Seconds timeout = usual_creation_timeout);

// A container for a job of vprov's own. Throws "cannot <purpose>".
void create_helper(Engine& engine, const Owner& owner, const std::string& name, const Json& body,
                   std::string_view purpose);

// Returns once all that has been asked for exists, or has timed out.
void await_creations(Engine& engine, const Owner& owner, Task& task);

}  // namespace vprov::docker
