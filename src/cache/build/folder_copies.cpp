#include "cache/build/folder_copies.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/paths.h"
#include "base/text.h"
#include "embedded/cache/build/folder_copies.sh.h"
#include "script/upload.h"

namespace vprov::cache {
namespace {

// A call of `function` for each copy that lies in no other.
std::string for_outermost(const char* function, const std::vector<FolderCopy>& copies) {
  std::string code;
  std::optional<fs::path> outer;
  for (const auto& copy : copies) {
    if (outer && way_down(*outer, copy.guest)) continue;
    outer = copy.guest;
    code += shell_join({function, copy.guest}) + "\n";
  }
  return code;
}

std::string run_as_root(Guest& guest, std::string_view purpose, const std::string& code, Task& task) {
  return guest.require(purpose, std::string(embedded::folder_copies_sh) + code, As::root, {}, task.stop());
}

// A folder that an upload, which follows links, takes for the copy.
fs::path tree_of_links(const FolderCopy& copy, const fs::path& top) {
  if (copy.files.contains(".")) return copy.files.at(".");
  for (const auto& [name, source] : copy.files) {
    const auto link = top / name;
    make_private_folder(link.parent_path());
    for (auto folder = link.parent_path(); folder != top.parent_path(); folder = folder.parent_path()) {
      fs::permissions(folder, static_cast<fs::perms>(0755));
    }
    fs::create_symlink(source, link);
  }
  return top;
}

}  // namespace

std::vector<FolderCopy> folder_copies(const std::vector<SyncedFolder>& folders,
                                      const std::vector<std::string>& patterns, const HostFiles& files) {
  std::set<fs::path> matches;
  for (const auto& pattern : folders.empty() ? std::vector<std::string>{} : patterns) {
    for (const auto& match : files.matches(pattern)) matches.insert(expand_path(match, "/"));
  }
  std::vector<FolderCopy> copies;
  for (const auto& folder : folders) {
    auto& copy = copies.emplace_back(FolderCopy{expand_path(folder.guest, "/")});
    std::optional<fs::path> taken;  // All that lies in it follows it.
    for (const auto& match : matches) {
      if (taken && way_down(*taken, match)) continue;
      taken = match;
      if (const auto name = way_down(folder.host, match)) {
        copy.files[*name] = match;
      } else if (way_down(match, folder.host) && fs::exists(folder.host)) {
        copy.files["."] = folder.host;
      }
    }
  }
  std::ranges::sort(copies, {}, [](const FolderCopy& copy) { return fs::path(copy.guest); });
  return copies;
}

void put_copies(Guest& guest, const std::vector<FolderCopy>& copies, const fs::path& workspace, Task& task) {
  if (copies.empty()) return;
  constexpr const char* purpose = "copy the watched files into the synced folders' paths";
  const auto said = guest.require(purpose, R"sh(printf '%s:%s\n%s' "$(id -u)" "$(id -g)" "${HOME:-/}")sh",
                                  As::user, {}, task.stop());
  const auto user = split(said, '\n');
  if (user.size() < 2) throw Error("the guest does not say who its user is");
  auto code = for_outermost("hide", copies);
  for (const auto& copy : copies) {
    code += shell_join({"make_folder", copy.guest, user[user.size() - 2], user.back()}) + "\n";
  }
  run_as_root(guest, purpose, code, task);
  for (const auto& copy : copies) {
    if (copy.files.empty()) continue;
    const auto attempt = random_hex(8);
    upload(guest, tree_of_links(copy, workspace / attempt) / ".", copy.guest, task, attempt);
  }
  run_as_root(guest, purpose, for_outermost("mark", copies), task);
}

void take_copies_away(Guest& guest, const std::vector<FolderCopy>& copies, Task& task) {
  if (copies.empty()) return;
  const auto written = run_as_root(guest, "take away the copies of the synced folders",
                                   for_outermost("take_away", copies), task);
  for (const auto& file : split(trim(written), '\n')) {
    if (file.empty()) continue;
    task.warn(
        fmt::format("{} is not kept: in a cached stage, a synced folder is only a copy. Write "
                    "elsewhere in the guest, or to $VPROV_OUT.",
                    file));
  }
}

}  // namespace vprov::cache
