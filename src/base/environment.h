#pragma once

#include <optional>
#include <string>

#include "base/files.h"

namespace vprov {

// An empty variable counts as unset.
std::optional<std::string> environment(const char* name);

fs::path home_folder();
fs::path state_home();    // $XDG_STATE_HOME/vprov
fs::path data_home();     // $XDG_DATA_HOME/vprov
fs::path vagrant_home();  // Only ever read.

// `path` made absolute against `base`, with a leading `~` expanded.
fs::path expand_path(const std::string& path, const fs::path& base);

}  // namespace vprov
