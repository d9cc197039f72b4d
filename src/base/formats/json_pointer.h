#pragma once

#include <string>

#include "base/json.h"

namespace vprov {

// The member at a JSON pointer, or null. Engines leave out what is empty, or send null.
const Json& member(const Json& json, const std::string& pointer);
std::string text_at(const Json& json, const std::string& pointer);

}  // namespace vprov
