#include "ui/style.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/environment.h"

namespace vprov::ui {
namespace {

// The length of the escape sequence that `text` starts with.
std::size_t escape_length(std::string_view text) {
  if (!text.starts_with("\033[")) return 1;
  return std::min(text.find_first_not_of("0123456789;:<=>? ", 2), text.size() - 1) + 1;
}

bool sets_colour(std::string_view sequence) {
  return sequence.find_first_not_of("0123456789;", 2) == sequence.size() - 1 && sequence.ends_with('m');
}

// U+0080 to U+009F, which terminals also obey.
bool starts_with_high_control(std::string_view text) {
  return text.size() > 1 && text[0] == '\xC2' && (static_cast<unsigned char>(text[1]) & 0xE0U) == 0x80;
}

}  // namespace

Style::Style(std::FILE* stream, std::optional<bool> forced)
    : coloured_(forced.value_or(::isatty(::fileno(stream)) != 0 && environment("TERM") != "dumb" &&
                                !environment("NO_COLOR") && !environment("VAGRANT_NO_COLOR"))) {}

std::string Style::paint(Colour colour, std::string_view text) const {
  return coloured_ ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text) : std::string(text);
}

std::string Style::harmless(std::string_view text) const {
  std::string result;
  bool painted = false;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text[0]);
    const bool high_control = starts_with_high_control(text);
    const auto piece =
        text.substr(0, byte == '\033' ? escape_length(text) : 1 + static_cast<int>(high_control));
    const bool printable = byte == '\t' || byte == '\n' || (byte >= ' ' && byte != 0x7F && !high_control);
    const bool colour = coloured_ && byte == '\033' && sets_colour(piece);
    if (printable || colour) result += piece;
    painted = painted || colour;
    text.remove_prefix(piece.size());
  }
  return painted ? result + "\033[0m" : result;
}

std::string format_duration(Seconds duration) {
  const auto whole = static_cast<long>(duration.count());
  return whole < 100 ? fmt::format("{:.1f} s", duration.count())
                     : fmt::format("{} min {} s", whole / 60, whole % 60);
}

std::string format_bytes(std::uint64_t bytes) {
  const double mebibytes = static_cast<double>(bytes) / (1 << 20);
  return mebibytes < 1024 ? fmt::format("{:.1f} MiB", mebibytes)
                          : fmt::format("{:.2f} GiB", mebibytes / 1024);
}

}  // namespace vprov::ui
