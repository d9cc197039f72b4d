#pragma once

#include <string>

#include "base/json.h"

namespace vprov::ui {

// In vprov's JSON formats, what is absent is null and never "".
inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

}  // namespace vprov::ui
