#pragma once

#include <optional>
#include <string_view>

#include "base/files.h"

// How paths lie to each other, by their names alone.
namespace vprov {

// Whether `path` is `folder`, or below it. Both are in normal form, and may end with a slash.
bool lies_in(std::string_view path, std::string_view folder);

// The way from `folder` down to `path`, without a last slash: "." if they are the same.
std::optional<fs::path> way_down(const fs::path& folder, const fs::path& path);

}  // namespace vprov
