#pragma once

#include <functional>

#include "base/files.h"
#include "base/json.h"

namespace vprov {

// The version of all that is under the state folder. docs/state.md describes it.
inline constexpr int state_format = 1;

// Stores a JSON object with the format's version.
void write_document(const fs::path& file, Json content);

// Hands a stored object to `read`, and returns false if there is none.
// Throws if it is damaged or from a newer vprov.
bool read_document(const fs::path& file, const std::function<void(const Json&)>& read);

}  // namespace vprov
