#include "base/environment.h"

#include <pwd.h>
#include <unistd.h>

#include "base/error.h"

namespace vprov {
namespace {

fs::path folder_from(const char* variable, const char* below_home) {
  const auto value = environment(variable);
  return value ? expand_path(*value, fs::current_path()) : home_folder() / below_home;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

fs::path home_folder() {
  if (const auto home = environment("HOME")) return *home;
  if (const passwd* user = ::getpwuid(::getuid())) return user->pw_dir;
  throw Error("cannot find your home folder", "Set HOME.");
}

fs::path state_home() {
  return folder_from("XDG_STATE_HOME", ".local/state") / "vprov";
}

fs::path data_home() {
  return folder_from("XDG_DATA_HOME", ".local/share") / "vprov";
}

fs::path vagrant_home() {
  return folder_from("VAGRANT_HOME", ".vagrant.d");
}

fs::path expand_path(const std::string& path, const fs::path& base) {
  const bool at_home = path == "~" || path.starts_with("~/");
  const auto full =
      (at_home ? fs::path(home_folder().string() + path.substr(1)) : base / path).lexically_normal();
  return full.has_filename() ? full : full.parent_path();
}

}  // namespace vprov
