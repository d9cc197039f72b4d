#include "base/formats/proc_tables.h"

#include <fmt/core.h>

#include "base/formats/number.h"
#include "base/text.h"

namespace vprov {

// A line ends in "PID DEVICE:INODE 0 EOF". On btrfs that device is not the one that stat(2) names.
bool lists_lock_on(std::istream& locks, std::uint64_t inode) {
  const auto ending = fmt::format(":{} 0 EOF", inode);
  for (std::string line; std::getline(locks, line);) {
    if (line.ends_with(ending)) return true;
  }
  return false;
}

// "PID (NAME) STATE ...", where the name may hold spaces and brackets.
std::optional<ProcessStat> ProcessStat::parse(std::string_view line) {
  const auto open = line.find('(');
  const auto close = line.rfind(") ");
  if (close == std::string_view::npos || open > close) return std::nullopt;
  const auto fields = split(line.substr(close + 2), ' ');
  constexpr std::size_t start_field = 19;
  const auto start = parse_number<std::uint64_t>(fields.size() > start_field ? fields[start_field] : "");
  if (!start) return std::nullopt;
  return ProcessStat{std::string(line.substr(open + 1, close - open - 1)), *start};
}

}  // namespace vprov
