#include "base/paths.h"

namespace vprov {

bool lies_in(std::string_view path, std::string_view folder) {
  if (folder.ends_with('/')) folder.remove_suffix(1);
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::optional<fs::path> way_down(const fs::path& folder, const fs::path& path) {
  const auto way = path.lexically_normal().lexically_relative(folder.lexically_normal());
  if (way.empty() || *way.begin() == "..") return std::nullopt;
  return way.has_filename() ? way : way.parent_path();
}

}  // namespace vprov
