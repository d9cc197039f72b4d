#include "config/env_file.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"

namespace vprov::docker {
namespace {

// The API takes nothing else, and a variable cannot hold a zero byte.
bool is_utf8_text(const std::string& line) {
  try {
    return line.find('\0') == std::string::npos && !Json(line).dump().empty();
  } catch (const Json::type_error&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> parse_env_file(std::string_view text, const std::string& file) {
  text = without_byte_order_mark(text);
  std::vector<std::string> entries;
  Location where{file, 0};
  for (auto line : split(replace_all(replace_all(text, "\r\n", "\n"), "\r", "\n"), '\n')) {
    ++where.line;
    line.erase(0, line.find_first_not_of(" \t"));
    if (line.empty() || line.starts_with('#')) continue;
    if (!is_utf8_text(line)) throw Error(where, "this line is not UTF-8", "Save the file as UTF-8.");
    const auto name = line.substr(0, line.find('='));
    if (name.empty() || name.find_first_of(" \t") != std::string::npos) {
      throw Error(where, "this line does not start with a variable's name",
                  "Write NAME=VALUE, without `export` and without a space before the '='.");
    }
    if (name != line) {
      entries.push_back(line);
    } else if (const auto value = environment(name.c_str())) {
      entries.push_back(name + "=" + *value);
    }
  }
  return entries;
}

std::vector<std::string> read_env_files(const ContainerSpec& container_spec, const fs::path& root) {
  std::vector<std::string> entries;
  for (const auto& name : container_spec.env_files) {
    const auto file = expand_path(name, root);
    if (!fs::is_regular_file(file)) {
      throw Error(container_spec.create_args_where,
                  fmt::format("the file {} of '--env-file' does not exist", file.string()),
                  "Its path is relative to the Vagrantfile.");
    }
    std::ranges::move(parse_env_file(read_file(file), file), std::back_inserter(entries));
  }
  return entries;
}

}  // namespace vprov::docker
