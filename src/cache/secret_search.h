#pragma once

#include <mutex>
#include <set>

#include "steps/host_files/host_files.h"

namespace vprov::cache {

// Keeps the strings of config.vagrant.sensitive out of images. Any thread may use it.
class SecretSearch {
 public:
  // Files of more than `largest` bytes are passed over.
  explicit SecretSearch(const Project& project, std::uint64_t largest = UINT64_MAX);

  bool is_in(const Json& value) const;

  // Throws if the step's options, its script or its upload has one.
  void check_step(const Step& step, const std::string& stage);
  // Throws if a file at or below `top` has one. Each is read once, unless it changes.
  void check_files(const fs::path& top, const std::string& stage, const Location& where);
  // The same for all that `patterns` match.
  void check_watched(const std::vector<std::string>& patterns, const HostFiles& files,
                     const std::string& stage, const Location& where);

 private:
  bool is_in_text(std::string_view text) const;
  bool is_in_file(const fs::path& file) const;

  std::vector<std::string> secrets_;
  std::size_t longest_ = 0;
  std::uint64_t largest_;
  std::mutex mutex_;
  std::set<std::string> clean_;  // Files, with their sizes and times.
};

}  // namespace vprov::cache
