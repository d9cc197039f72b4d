#include "base/shell_code.h"

#include <fmt/core.h>

namespace vprov {

std::string print_code(std::string_view bytes) {
  // Small enough to be an argument, should printf not be built in.
  constexpr std::size_t piece = 16 << 10;
  std::string code = "{ :";
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    code += " &&\nprintf '";
    for (const char c : bytes.substr(at, piece)) {
      const auto byte = static_cast<unsigned char>(c);
      // Bytes beyond ASCII are escaped too, because what a shell makes of them depends on its locale.
      const bool plain = byte == '\n' || (byte >= ' ' && byte < 0x7F && c != '\'' && c != '\\' && c != '%');
      if (plain && (c != '-' || !code.ends_with('\''))) {
        code += c;
      } else {
        code += {'\\', static_cast<char>('0' + byte / 64), static_cast<char>('0' + byte / 8 % 8),
                 static_cast<char>('0' + byte % 8)};
      }
    }
    code += '\'';
  }
  return code + "; }";
}

std::string all_or_nothing(std::string_view code) {
  return fmt::format("{{\n{}:\n}}\n", code);
}

}  // namespace vprov
