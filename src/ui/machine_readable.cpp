#include "ui/machine_readable.h"

#include <fmt/core.h>

#include <ctime>

#include "base/masking/secrets.h"
#include "base/output.h"
#include "base/text.h"

namespace vprov::ui {
namespace {

std::string row_field(std::string_view text) {
  return replace_all(replace_all(replace_all(text, ",", "%!(VAGRANT_COMMA)"), "\n", "\\n"), "\r", "\\r");
}

}  // namespace

std::string unmasked_row(std::string_view target, std::string_view type,
                         const std::vector<std::string>& data) {
  auto row = fmt::format("{},{},{}", std::time(nullptr), row_field(target), type);
  for (const auto& field : data) row += "," + row_field(field);
  return row + "\n";
}

std::string machine_readable_row(std::string_view target, std::string_view type,
                                 std::vector<std::string> data) {
  for (auto& field : data) field = masked_names(field);
  return unmasked_row(masked_names(target), type, data);
}

void print_row(std::string_view target, std::string_view type, std::vector<std::string> data) {
  print_verbatim(stdout, machine_readable_row(target, type, std::move(data)));
}

}  // namespace vprov::ui
