#pragma once

#include <fcntl.h>

#include "base/files.h"
#include "sdk/guest.h"
#include "sdk/task.h"

// What a parser's surroundings are replaced with.
namespace vprov::fuzz {

// A guest that gives one answer to everything.
class Parrot : public Guest {
 public:
  explicit Parrot(std::string_view answer) : answer_(answer) {}

  int execute(const std::string& /*script*/, As /*who*/, const Streams& streams) override {
    streams.output(Stream::out, answer_);
    return 0;
  }

  int attach(const std::optional<std::string>& /*command*/, Terminal /*terminal*/,
             const std::vector<std::string>& /*extra*/) override {
    return 0;
  }

 private:
  std::string_view answer_;
};

struct SilentTask : Task {
  void say(std::string_view /*line*/) override {}
  void warn(std::string_view /*line*/) override {}
  void progress(std::string_view /*label*/, std::uint64_t /*done*/, std::uint64_t /*total*/) override {}
  std::stop_token stop() const override { return {}; }
};

// Lasts as long as the program, and stands in for the user's own folders.
inline const fs::path& scratch_folder() {
  static const TemporaryFolder folder;
  [[maybe_unused]] static const int set = ::setenv("XDG_CONFIG_HOME", folder.path().c_str(), 1) +
                                          ::setenv("XDG_DATA_HOME", folder.path().c_str(), 1);
  return folder.path();
}

// Writes a file there, without waiting for the disk.
inline fs::path file_with(std::string_view bytes, const fs::path& name = "file") {
  auto file = scratch_folder() / name;
  fs::create_directories(file.parent_path());
  write_all(open_file(file, O_WRONLY | O_CREAT | O_TRUNC), bytes);
  return file;
}

}  // namespace vprov::fuzz
