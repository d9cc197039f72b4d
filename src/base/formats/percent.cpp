#include "base/formats/percent.h"

#include <fmt/core.h>

#include <cctype>

#include "base/formats/number.h"

namespace vprov {

std::string percent_encoded(std::string_view text, std::string_view kept) {
  std::string code;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (std::isalnum(byte) != 0 || kept.find(c) != std::string_view::npos) {
      code += c;
    } else {
      code += fmt::format("%{:02X}", byte);
    }
  }
  return code;
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto digits = text.substr(at + 1, 2);
    const auto byte =
        text[at] == '%' && digits.size() == 2 ? parse_number<unsigned char>(digits, 16) : std::nullopt;
    plain += byte ? static_cast<char>(*byte) : text[at];
    if (byte) at += 2;
  }
  return plain;
}

}  // namespace vprov
