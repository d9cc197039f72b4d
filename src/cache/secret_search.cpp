#include "cache/secret_search.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "base/masking/encodings.h"
#include "base/streams/content.h"
#include "base/text.h"
#include "script/file_tree.h"

namespace vprov::cache {
namespace {

Error secret_in_image(const std::string& stage, const Location& where, const std::string& file = {}) {
  return {where,
          fmt::format("the cached stage '{}' reads a secret of config.vagrant.sensitive{}, which would stay "
                      "in the image",
                      stage, file.empty() ? "" : " in " + file),
          file.empty() ? "Move the step to a later stage without cache:."
                       : "Upload or watch that file only in a later stage without cache:."};
}

}  // namespace

SecretSearch::SecretSearch(const Project& project, std::uint64_t largest) : largest_(largest) {
  for (const auto& listed : project.sensitive) {
    const auto secret = trim(listed);  // It is often read from a file, with its newline.
    if (!secret.empty()) secrets_.emplace_back(secret);
    std::ranges::copy(encoded_forms(secret, WrappedLines::middle), std::back_inserter(secrets_));
  }
  for (const auto& secret : secrets_) longest_ = std::max(longest_, secret.size());
}

bool SecretSearch::is_in(const Json& value) const {
  if (!value.is_structured()) return !value.is_null() && is_in_text(text_of(value));
  if (reference_in(value)) return false;
  return std::any_of(value.begin(), value.end(), [&](const Json& item) { return is_in(item); });
}

void SecretSearch::check_step(const Step& step, const std::string& stage) {
  if (secrets_.empty()) return;
  const auto* script = step.as<Script>();
  if (is_in(step.options) || (script != nullptr && script->text && is_in_text(*script->text)))
    throw secret_in_image(stage, step.where);
  if (const auto* upload = step.as<Upload>()) check_files(upload->source, stage, step.where);
}

void SecretSearch::check_files(const fs::path& top, const std::string& stage, const Location& where) {
  if (secrets_.empty()) return;
  const std::lock_guard lock(mutex_);
  for (const auto& entry : walk_tree(top)) {
    const auto& status = entry.status;
    if (entry.kind != TreeEntry::Kind::file || static_cast<std::uint64_t>(status.st_size) > largest_)
      continue;
    const auto file = fs::path(top.string() + entry.name).lexically_normal().string();
    auto stamp =
        fmt::format("{} {} {} {}", status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec, file);
    // What cannot be read cannot reach the guest either.
    if (clean_.contains(stamp) || ::access(file.c_str(), R_OK) != 0) continue;
    if (is_in_file(file)) throw secret_in_image(stage, where, file);
    clean_.insert(std::move(stamp));
  }
}

void SecretSearch::check_watched(const std::vector<std::string>& patterns, const HostFiles& files,
                                 const std::string& stage, const Location& where) {
  if (secrets_.empty()) return;
  for (const auto& pattern : patterns) {
    for (const auto& match : files.matches(pattern)) check_files(match, stage, where);
  }
}

bool SecretSearch::is_in_text(std::string_view text) const {
  return std::ranges::any_of(secrets_, [&](const std::string& secret) {
    return ::memmem(text.data(), text.size(), secret.data(), secret.size()) != nullptr;
  });
}

bool SecretSearch::is_in_file(const fs::path& file) const {
  const auto content = Content::of_file(file);
  Content::Reader reader(content);
  std::string window;
  for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) {
    window.erase(0, window.size() - std::min(window.size(), longest_));
    if (is_in_text(window.append(piece))) return true;
  }
  return false;
}

}  // namespace vprov::cache
