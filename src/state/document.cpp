#include "state/document.h"

#include <fmt/core.h>

#include "base/error.h"

namespace vprov {

void write_document(const fs::path& file, Json content) {
  content["format"] = state_format;
  write_atomically(file, to_text(content, 1) + "\n");
}

bool read_document(const fs::path& file, const std::function<void(const Json&)>& read) {
  if (!fs::exists(file)) return false;
  try {
    const auto content = Json::parse(read_file(file));
    if (const int format = content.at("format"); format > state_format) {
      throw Error(
          {file.string()},
          fmt::format("a newer vprov wrote this state (format {}; this one reads {})", format, state_format),
          "Upgrade vprov. Nothing has been changed.");
    }
    read(content);
    return true;
  } catch (const Json::exception& error) {
    throw Error({file.string()}, fmt::format("this state is damaged: {}", error.what()),
                "Repair or restore the file. Nothing has been changed.");
  }
}

}  // namespace vprov
