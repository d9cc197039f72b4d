#include "engine/printable_tail.h"

#include <algorithm>

#include "base/text.h"

namespace vprov::libvirt {

std::vector<std::string> printable_tail(std::string_view output) {
  constexpr std::ptrdiff_t most_lines = 15;
  std::string text;
  for (std::size_t at = 0; at < output.size(); ++at) {
    if (output.substr(at).starts_with("\033[")) {
      at = std::min(output.find_first_not_of("0123456789;?=!", at + 2), output.size());
    } else if (output[at] == '\n' || (output[at] >= ' ' && output[at] <= '~')) {
      text += output[at];
    }
  }
  auto lines = split(text, '\n');
  std::erase_if(lines, [](const std::string& line) { return trim(line).empty(); });
  lines.erase(lines.begin(), lines.end() - std::min(std::ssize(lines), most_lines));
  return lines;
}

}  // namespace vprov::libvirt
