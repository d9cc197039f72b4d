#include "steps/host_files/host_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "model/script_rules.h"
#include "steps/host_files/globs.h"

namespace vprov {
namespace {

// A smaller tree is walked sooner than it is watched.
constexpr std::size_t smallest_watched_tree = 200;

// Without dots, or a slash at its end.
fs::path plain_path(const fs::path& path) {
  return (path / "").lexically_normal().parent_path();
}

// A pattern, cut at its first `**`, which glob(3) lacks.
struct DeepPattern {
  explicit DeepPattern(const std::string& pattern) {
    const auto at = pattern.find("/**");
    tops = expand_glob(pattern.substr(0, at));
    if (at == std::string::npos) return;
    below = pattern.substr(at + 3);
    if (!below.empty()) below = below.starts_with('/') ? below.substr(1) : "*" + below;
  }

  std::vector<fs::path> tops;
  std::string below;  // To be tried in every folder below the tops. Empty: each top counts whole.
};

std::set<fs::path> matches_of(const std::string& pattern);

std::set<fs::path> matches_in(const fs::path& top, const std::vector<TreeEntry>& entries,
                              const std::string& pattern) {
  std::set<fs::path> found;
  for (const auto& entry : entries) {
    if (entry.kind != TreeEntry::Kind::folder) continue;
    found.merge(matches_of(escape_glob(top.string() + entry.name) + "/" + pattern));
  }
  return found;
}

std::set<fs::path> matches_of(const std::string& pattern) {
  const DeepPattern parts(pattern);
  if (parts.below.empty()) return {parts.tops.begin(), parts.tops.end()};
  std::set<fs::path> found;
  for (const auto& top : parts.tops) found.merge(matches_in(top, walk_tree(top), parts.below));
  return found;
}

// Those of `entries` that are among `found`, or below one.
std::vector<TreeEntry> entries_among(const fs::path& top, std::vector<TreeEntry> entries,
                                     const std::set<fs::path>& found) {
  std::set<std::string> names;
  for (const auto& path : found) {
    names.insert("/" + plain_path(path).lexically_relative(top).string());
  }
  std::erase_if(entries, [&](const TreeEntry& entry) {
    for (auto name = entry.name; !name.empty(); name.resize(name.rfind('/'))) {
      if (names.contains(name)) return false;
    }
    return true;
  });
  return entries;
}

}  // namespace

std::string clean_script(std::string text, const Step& step) {
  const auto& script = *step.as<Script>();
  if (script.binary) return text;
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
    throw Error(step.where, fmt::format("the script '{}' is saved as UTF-16", script.path.value_or("")),
                "Save it as UTF-8.");
  }
  if (text.find('\0') != std::string::npos) return text;  // A program, or a script with a payload.
  text = std::string(without_byte_order_mark(text));
  return replace_all(text, "\r\n", "\n");
}

std::string HostFiles::script(const Step& step) const {
  const auto& written = *step.as<Script>();
  if (!written.path) return clean_script(written.text.value_or(""), step);
  const auto path = expand_path(*written.path, root_);
  if (!fs::is_regular_file(path)) {
    throw Error(step.where, fmt::format("the script {} does not exist", path.string()),
                "Restore it, or correct path:.");
  }
  return clean_script(read_file(path), step);
}

std::string HostFiles::script_digest(const Step& step) {
  const auto& written = *step.as<Script>();
  if (!written.path) return hex_digest(script(step));
  const auto& path = *written.path;
  if (is_script_url(path)) return hex_digest(path);
  const auto file = expand_path(path, root_);
  struct stat status {};
  // The step reports it when it runs.
  if (::stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return "unreadable";
  auto& digest = scripts_[digests_.of(file, status) + (written.binary ? " binary" : "")];
  try {
    return digest.empty() ? digest = hex_digest(script(step)) : digest;
  } catch (const Error&) {
    return "unreadable";
  }
}

std::string HostFiles::tree_digest(const std::string& path) {
  auto& digest = listings_["tree " + path];
  return digest.empty() ? digest = digest_below(plain_path(expand_path(path, root_)), {}) : digest;
}

std::string HostFiles::glob_digest(const std::string& pattern) {
  auto& digest = listings_["glob " + pattern];
  if (!digest.empty()) return digest;
  const DeepPattern parts(expand_path(pattern, escape_glob(root_)));
  const auto nothing = hex_digest({});
  std::string listing;
  for (const auto& top : parts.tops) {
    const auto found = digest_below(plain_path(top), parts.below);
    if (found != nothing)
      listing += fmt::format("{} {}", found, top.lexically_relative(root_).string()) + '\0';
  }
  return digest = hex_digest(listing);
}

std::vector<fs::path> HostFiles::matches(const std::string& pattern) const {
  const auto found = matches_of(expand_path(pattern, escape_glob(root_)));
  return {found.begin(), found.end()};
}

void HostFiles::forget_listings() {
  listings_.clear();
  const bool changed = alarm_.has_rung();
  for (auto& [top, tree] : large_trees_) {
    if (changed || !tree.is_watched) tree = {.is_watched = true};
  }
}

std::string HostFiles::digest_below(const fs::path& top, const std::string& pattern) {
  const auto known = large_trees_.find(top);
  if (known != large_trees_.end() && known->second.digests.contains(pattern)) {
    return known->second.digests.at(pattern);
  }
  // Watching begins with the second walk, so that a command that runs no step does not pay for it.
  const bool watches = known != large_trees_.end() && known->second.is_watched;
  auto entries = walk_tree(top, [&](const std::string& folder) {
    if (watches) alarm_.watch_folder(folder);
  });
  if (watches) alarm_.watch_path(top);
  for (const auto& entry : entries) {
    const bool has_other_names = entry.kind == TreeEntry::Kind::file && entry.status.st_nlink > 1;
    if (watches && (entry.is_linked || has_other_names)) alarm_.watch_path(top.string() + entry.name);
  }

  const bool is_large = entries.size() >= smallest_watched_tree;
  if (!pattern.empty()) entries = entries_among(top, entries, matches_in(top, entries, pattern));
  auto digest = digest_of(top, entries);
  if (is_large) large_trees_[top].digests[pattern] = digest;
  return digest;
}

std::string HostFiles::digest_of(const fs::path& top, const std::vector<TreeEntry>& entries) {
  std::string listing;
  for (const auto& entry : entries) {
    const bool is_file = entry.kind == TreeEntry::Kind::file;
    const auto content = is_file ? digests_.of(top.string() + entry.name, entry.status) : entry.target;
    listing += fmt::format("{} {:o} {}", static_cast<int>(entry.kind), entry.mode(), entry.name) + '\0';
    listing += content + '\0';
  }
  return hex_digest(listing);
}

}  // namespace vprov
