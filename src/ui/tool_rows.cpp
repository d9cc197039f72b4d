#include "ui/tool_rows.h"

#include <fmt/core.h>

#include <ctime>

#include "base/text.h"

namespace vprov::ui {
namespace {

std::string tool_field(std::string_view text) {
  return replace_all(replace_all(replace_all(text, ",", "%!(VAGRANT_COMMA)"), "\n", "\\n"), "\r", "\\r");
}

}  // namespace

std::string tool_row(std::string_view target, std::string_view type, const std::vector<std::string>& data) {
  auto row = fmt::format("{},{},{}", std::time(nullptr), tool_field(target), type);
  for (const auto& field : data) row += "," + tool_field(field);
  return row + "\n";
}

}  // namespace vprov::ui
