#include "sdk/folders/copy/complaint.h"

#include <algorithm>
#include <array>

#include "base/streams/tail.h"
#include "base/text.h"

namespace vprov {

void Complaint::add(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto piece = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    bytes.remove_prefix(piece.size());
    keep_tail(tail_, piece);
    if (piece.ends_with('\n')) judge(text().substr(text().rfind('\n') + 1));
  }
}

std::string_view Complaint::text() const {
  return trim(tail_);
}

void Complaint::judge(std::string_view line) {
  // The last is tar's summary, GNU's and BusyBox's.
  static constexpr std::array harmless_ends{"no such file", "no such file or directory",
                                            "removed before we read it", "changed as we read it",
                                            "previous errors"};
  const auto words = lower_case(line);
  if (std::ranges::none_of(harmless_ends, [&](const char* end) { return words.ends_with(end); }))
    cause_ = line;
  if (words.ends_with("padding with zeros") || words.ends_with("short read") ||
      words.find("read error at byte") != std::string::npos)
    tells_of_short_read_ = true;
}

}  // namespace vprov
