#include "sdk/folders/copy/file_kind.h"

#include <fmt/core.h>

#include <climits>

#include "base/text.h"

namespace vprov {

std::string folder_stamp(unsigned mode) {
  return fmt::format("{} {:o}", any_folder_stamp, mode & ACCESSPERMS);
}

std::optional<std::string> name_below_top(std::string_view written) {
  if (written.starts_with("./")) written.remove_prefix(2);
  if (written.ends_with('/')) written.remove_suffix(1);
  if (written.empty() || written.ends_with('/') || written.size() >= PATH_MAX) return std::nullopt;
  for (const auto& part : split(written, '/')) {
    if (part.empty() || part == "." || part == ".." || part.find('\0') != std::string::npos)
      return std::nullopt;
  }
  return std::string(written);
}

}  // namespace vprov
