#include "script/file_tree.h"

#include <algorithm>
#include <map>

#include "base/environment.h"

namespace vprov {
namespace {

// A job is writing it through a synced folder, and will take it away again.
bool is_scratch(std::string_view name) {
  constexpr std::string_view start = ".vprov-";
  constexpr std::size_t attempt_digits = 16;
  return name.starts_with(start) &&
         name.find_first_not_of("0123456789abcdef", start.size()) == start.size() + attempt_digits;
}

// Its links lead to every machine's key, and vprov changes it as it runs. The folder of VAGRANT_DOTFILE_PATH
// may have any name.
bool is_vprovs_folder(const fs::path& folder) {
  constexpr std::uintmax_t longest_id = 31;
  std::error_code ignored;
  return folder.filename() == ".vagrant" || fs::file_size(folder / "vprov" / "id", ignored) <= longest_id ||
         (folder.filename() == "vprov" && fs::equivalent(folder, state_home(), ignored));
}

class TreeWalk {
 public:
  TreeWalk(std::string top, const std::function<void(const std::string&)>& on_folder)
      : top_(std::move(top)), on_folder_(on_folder) {}

  void visit(const std::string& name, bool below_link) {
    const auto path = top_ + name;
    TreeEntry entry{name};
    if (::lstat(path.c_str(), &entry.status) != 0) {
      if (errno != ENOENT && errno != ENOTDIR) entries.push_back(std::move(entry));
      return;
    }
    entry.is_linked = S_ISLNK(entry.status.st_mode);
    if (entry.is_linked) entry.target = follow(entry, below_link);

    if (!entry.target.empty()) {
      entry.kind = TreeEntry::Kind::link;
    } else if (S_ISDIR(entry.status.st_mode)) {
      if (!name.empty() && is_vprovs_folder(path)) return;
      return visit_folder(entry, below_link || (entry.is_linked && !name.empty()));
    } else {
      entry.kind = S_ISREG(entry.status.st_mode) ? TreeEntry::Kind::file : TreeEntry::Kind::other;
    }
    entries.push_back(std::move(entry));
  }

  std::vector<TreeEntry> entries;

 private:
  // Gives `entry` the status of what it leads to, or returns the text with which it stays a link.
  std::string follow(TreeEntry& entry, bool below_link) const {
    const fs::path path = top_ + entry.name;
    std::error_code ignored;
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return fs::read_symlink(path, ignored);
    if (S_ISDIR(status.st_mode) && !entry.name.empty()) {
      // Folders that link to each other would be listed once for each way to reach them.
      if (const auto seen = folders_.find({status.st_dev, status.st_ino});
          seen != folders_.end() && (below_link || entry.name.starts_with(seen->second + "/"))) {
        return fs::path("." + seen->second).lexically_relative(fs::path("." + entry.name).parent_path());
      }
      const auto target = (fs::canonical(path, ignored) / "").string();
      for (const auto& inner : {path.parent_path(), fs::path(top_)}) {
        if ((fs::canonical(inner, ignored) / "").string().starts_with(target)) {
          return fs::read_symlink(path, ignored);
        }
      }
    }
    entry.status = status;
    return {};
  }

  void visit_folder(TreeEntry entry, bool below_link) {
    const auto path = top_ + entry.name;
    if (on_folder_) on_folder_(path);
    std::error_code failure;
    std::vector<std::string> names;
    for (fs::directory_iterator next(path, failure); next != fs::end(next); next.increment(failure)) {
      const auto name = next->path().filename().string();
      if (!is_scratch(name)) names.push_back(entry.name + "/" + name);
    }
    std::ranges::sort(names);
    if (!failure) entry.kind = TreeEntry::Kind::folder;
    folders_.insert({{entry.status.st_dev, entry.status.st_ino}, entry.name});
    entries.push_back(std::move(entry));
    for (const auto& name : names) visit(name, below_link);
  }

  std::string top_;
  const std::function<void(const std::string&)>& on_folder_;
  std::map<std::pair<dev_t, ino_t>, std::string> folders_;
};

}  // namespace

std::vector<TreeEntry> walk_tree(const fs::path& top,
                                 const std::function<void(const std::string&)>& on_folder) {
  TreeWalk walk(top, on_folder);
  walk.visit({}, false);
  return std::move(walk.entries);
}

}  // namespace vprov
