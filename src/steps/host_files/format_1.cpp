// The digests in records of format 1. They overlook some changes, and must stay exactly as they are.
#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/workers.h"
#include "steps/host_files/globs.h"
#include "steps/host_files/host_files.h"

namespace vprov {
namespace {

constexpr std::uintmax_t largest_hashed_in_format_1 = 16 << 20;

std::vector<fs::path> files_in_format_1(const fs::path& path) {
  // Links that lead in circles make this walk all but endless, so no record can stem from such a tree.
  constexpr std::size_t most_files = 1'000'000;
  std::error_code unreadable;
  if (!fs::is_directory(path, unreadable)) return {path};
  std::vector<fs::path> files;
  fs::recursive_directory_iterator walk(path, fs::directory_options::follow_directory_symlink, unreadable);
  for (; walk != fs::end(walk) && files.size() < most_files; walk.increment(unreadable))
    files.push_back(*walk);
  std::ranges::sort(files);
  return files;
}

std::vector<fs::path> matches_in_format_1(const std::string& full) {
  const auto any_depth = full.find("/**");
  if (any_depth == std::string::npos) return expand_glob(full);

  // glob(3) has no `**`, so the rest of the pattern is tried in every folder below.
  const auto rest = full.substr(std::min(full.size(), any_depth + 4));
  std::vector<fs::path> found;
  for (const auto& top : expand_glob(full.substr(0, any_depth))) {
    auto folders = files_in_format_1(top);
    folders.insert(folders.begin(), top);
    for (const auto& folder : folders) {
      if (fs::is_directory(folder)) {
        std::ranges::move(expand_glob(escape_glob(folder) + "/" + (rest.empty() ? "*" : rest)),
                          std::back_inserter(found));
      }
    }
  }
  return found;
}

}  // namespace

std::string HostFiles::tree_digest_of_format_1(const std::string& path) {
  auto& digest = listings_["tree in format 1 " + path];
  if (!digest.empty()) return digest;
  const auto top = expand_path(path, root_);
  std::string listing;
  for (const auto& file : files_in_format_1(top)) {
    listing += fmt::format("{} {}\n", file_digest_of_format_1(file), file.lexically_relative(top).string());
  }
  return digest = hex_digest(listing);
}

std::string HostFiles::glob_digest_of_format_1(const std::string& pattern) {
  auto& digest = listings_["glob in format 1 " + pattern];
  if (!digest.empty()) return digest;
  std::string listing;
  const auto problems = problems_of([&] {
    for (const auto& path : matches_in_format_1(expand_path(pattern, escape_glob(root_)))) {
      listing +=
          fmt::format("{} {}\n", tree_digest_of_format_1(path), path.lexically_relative(root_).string());
    }
  });
  return digest = problems.empty() ? hex_digest(listing) : "unreadable";
}

std::string HostFiles::file_digest_of_format_1(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return "none";
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? "folder" : "none";
  std::error_code missing;
  const auto digest = static_cast<std::uintmax_t>(status.st_size) > largest_hashed_in_format_1
                          ? fmt::format("{} {}", status.st_size,
                                        fs::last_write_time(path, missing).time_since_epoch().count())
                          : digests_.of(path, status);
  return (status.st_mode & S_IXUSR) == 0 ? digest : digest + "+x";
}

}  // namespace vprov
