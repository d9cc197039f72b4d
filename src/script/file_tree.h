#pragma once

#include <sys/stat.h>

#include <functional>
#include <string>
#include <vector>

#include "base/files.h"

namespace vprov {

struct TreeEntry {
  enum class Kind { file, folder, link, other, unreadable };

  std::string name;  // "/sub/file". Empty for the top.
  Kind kind = Kind::unreadable;
  struct stat status {};
  bool is_linked = false;  // It is a symbolic link on the workstation.
  std::string target;      // Of a link.

  unsigned mode() const { return status.st_mode & 07777; }
};

// `top` and all below it, sorted, each folder before its entries. Nothing, if there is no `top`.
// A link stands for what it leads to. It stays a link if that is nothing, or would make the walk go round.
// A project's `.vagrant` and vprov's state folder are left out, unless they are `top`.
// `on_folder` is called before a folder is read.
std::vector<TreeEntry> walk_tree(const fs::path& top,
                                 const std::function<void(const std::string&)>& on_folder = {});

}  // namespace vprov
