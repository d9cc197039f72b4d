#pragma once

#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "base/stop.h"

namespace vprov::ui {

enum class Colour {
  red = 31,
  green = 32,
  yellow = 33,
  blue = 34,
  magenta = 35,
  cyan = 36,
  bold = 1,
  dim = 2
};

// Whether one output stream shows colour.
class Style {
 public:
  // Without `forced`, colour needs a terminal, and NO_COLOR and VAGRANT_NO_COLOR unset.
  explicit Style(std::FILE* stream, std::optional<bool> forced = {});
  static Style plain() { return Style(false); }

  std::string paint(Colour colour, std::string_view text) const;

  // A guest's text, without the control sequences that could drive a terminal. Colours may stay.
  std::string harmless(std::string_view text) const;

 private:
  explicit Style(bool coloured) : coloured_(coloured) {}

  bool coloured_;
};

// `text` as one harmless line without colour, of at most `width` characters.
std::string clipped(std::string_view text, std::size_t width);

std::string format_duration(Seconds duration);

}  // namespace vprov::ui
