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
  std::string stamp;  // Changes when the file does. Empty for none.
  unsigned mode = 0;  // Only the nine bits of permission.
  std::int64_t size = 0;
  std::int64_t modified = 0;  // Unix time.
};

// A folder's stamp tells only its permissions. This one stands for those that are not known.
inline constexpr const char* any_folder_stamp = "folder";
std::string folder_stamp(unsigned mode);
inline bool is_folder_stamp(std::string_view stamp) {
  return stamp.starts_with(any_folder_stamp);
}

// "a/b" for a guest's "./a/b" or "./a/b/". Nothing for a name that could mean any other place.
std::optional<std::string> name_below_top(std::string_view written);

}  // namespace vprov
