#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"

namespace vprov {

enum class FileKind { none, file, folder, link, other };

inline FileKind kind_of_mode(unsigned mode) {
  if (S_ISREG(mode)) return FileKind::file;
  if (S_ISDIR(mode)) return FileKind::folder;
  return S_ISLNK(mode) ? FileKind::link : FileKind::other;
}

// What one look at a path shows.
struct FileState {
  FileKind kind = FileKind::none;
  std::string stamp;  // Changes when the file does. Empty for none, and the same for all folders.
  unsigned mode = 0;  // Only the nine bits of permission.
  std::int64_t size = 0;
  std::int64_t modified = 0;  // Unix time.
};

inline constexpr const char* folder_stamp = "folder";

// "a/b" for a guest's "./a/b" or "./a/b/". Nothing for a name that could mean any other place.
std::optional<std::string> name_below_top(std::string_view written);

}  // namespace vprov
