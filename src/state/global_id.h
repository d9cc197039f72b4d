#pragma once

#include <string>

namespace vprov {

inline constexpr std::size_t global_id_digits = 7;

// What `global-status` calls a machine.
std::string global_id(const std::string& project_id, const std::string& machine);

}  // namespace vprov
