#pragma once

#include <cstdint>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

// What Linux says in /proc.
namespace vprov {

// Whether /proc/locks shows a lock on the whole of that file.
bool lists_lock_on(std::istream& locks, std::uint64_t inode);

// From /proc/PID/stat.
struct ProcessStat {
  std::string name;
  std::uint64_t start_time = 0;  // In ticks since the boot.

  static std::optional<ProcessStat> parse(std::string_view line);
};

}  // namespace vprov
