#include "ui/table.h"

#include <fmt/core.h>

namespace vprov::ui {

std::string table(const Rows& rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    text += indent;
    for (std::size_t column = 0; column < row.size(); ++column) {
      if (widths[column] > 0) text += fmt::format("{:{}}  ", row[column], widths[column]);
    }
    text.resize(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace vprov::ui
