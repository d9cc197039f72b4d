#include "script/download.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <set>

#include "base/inherited.h"
#include "base/masking/secrets.h"
#include "base/text.h"
#include "script/guest_path.h"
#include "sdk/folders/copy/host_folder.h"

namespace vprov {
namespace {

struct DownloadSource {
  std::string folder;   // A shell word.
  std::string pattern;  // Empty: all that is in it.

  static DownloadSource parse(std::string path) {
    while (path.size() > 1 && path.ends_with('/')) path.pop_back();
    const auto start = path.rfind('/') + 1;
    const auto leaf = path.substr(start);
    const bool has_no_name = leaf.empty() || leaf == "." || leaf == ".." ||
                             (start == 0 && leaf.starts_with('~')) ||
                             (leaf.starts_with('$') && guest_path_word(leaf) != shell_quote(leaf));
    const auto folder = has_no_name ? path : path.substr(0, start);
    return {folder.empty() ? "." : guest_path_word(folder), has_no_name ? "" : leaf};
  }

  // A file that has the very name wins over those that match it.
  std::string script() const {
    return fmt::format(R"(cd; cd -- {} || exit; name={}; IFS=
set -- "./$name"; [ -e "$1" ] || set -- ./$name
[ -e "$1" ] || {{ echo "the machine has no such file or folder" >&2; exit 2; }}
pack_following "$@")",
                       folder, shell_quote(pattern));
  }

  bool includes(const std::string& name) const {
    const auto top = name.substr(0, name.find('/'));
    return pattern.empty() || top == pattern || ::fnmatch(pattern.c_str(), top.c_str(), FNM_PERIOD) == 0;
  }
};

void store_download(const HostFolder& target, const std::string& name, FetchedFile file) {
  if (file.state.kind == FileKind::link) return;
  const auto present = target.look(name);
  const bool replaces = present.kind == FileKind::file;
  file.state.mode = replaces ? present.mode : file.state.mode & ~user_umask();
  const bool is_stored = file.state.kind == FileKind::folder ? target.make_folder(name, file.state.mode)
                                                             : (replaces || present.kind == FileKind::none) &&
                                                                   target.put(name, file, present.stamp);
  if (!is_stored)
    throw Error(fmt::format("a link or another kind of file is in the way of {}", name),
                "Remove it, or choose another destination.");
}

void fetch_into(Guest& guest, const DownloadSource& source, const fs::path& destination, Task& task) {
  const bool goes_inside =
      source.pattern.empty() || !destination.has_filename() || fs::is_directory(destination);
  const auto folder = goes_inside ? destination : destination.parent_path();
  const TemporaryFolder staging(fs::is_directory("/var/tmp") ? "/var/tmp" : fs::temp_directory_path());
  const auto fetched =
      fetch_files(guest,
                  {.script = source.script(),
                   .is_wanted = [&](const std::string& name) { return source.includes(name); }},
                  staging.path(), task);
  const bool has_only_grown = fetched.status == 1 && !fetched.complaint.tells_of_short_read() &&
                              fetched.complaint.text().ends_with("changed as we read it");
  if (fetched.status != 0 && !has_only_grown) throw Error(masked(fetched.complaint.text()));
  if (fetched.files.empty() && !source.pattern.empty()) throw Error("it is neither a file nor a folder");

  std::set<std::string> tops;
  for (const auto& [name, file] : fetched.files) tops.insert(name.substr(0, name.find('/')));
  if (!goes_inside && tops.size() > 1)
    throw Error("several files match, so the destination must be a folder", "End it with a slash.");
  fs::create_directories(folder);
  const HostFolder target(folder, staging.path());
  for (const auto& [name, file] : fetched.files) {
    store_download(target,
                   goes_inside ? name : destination.filename().string() + name.substr(tops.begin()->size()),
                   file);
  }
}

}  // namespace

void download(Guest& guest, const std::string& source, const fs::path& destination, Task& task) {
  const auto failure = [&](const std::string& cause) {
    return Error(fmt::format("cannot download {} to {}: {}", source, destination.string(), cause));
  };
  try {
    // The links in the user's own path are followed, and none below it.
    auto place = fs::weakly_canonical(fs::absolute(destination));
    if (!destination.has_filename()) place /= "";
    fetch_into(guest, DownloadSource::parse(source), place, task);
  } catch (const Error& error) {
    throw failure(error.what());
  } catch (const fs::filesystem_error& error) {
    throw failure(error.code().message());
  }
}

}  // namespace vprov
