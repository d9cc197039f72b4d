#pragma once

#include "engine.h"
#include "provider/provider.h"

// The engine finishes a creation that a killed vprov asked for, and shows nothing of it until then. So each
// request leaves a note for as long as it is under way.
namespace vprov::docker {

// `result` is the path at which the new thing can be inspected.
Reply send_creation(Engine& engine, const Owner& owner, Request request, const std::string& result);

// Returns once all that has been asked for exists, or is past hope.
void await_creations(Engine& engine, const Owner& owner);

}  // namespace vprov::docker
