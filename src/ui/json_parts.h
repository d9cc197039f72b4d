#pragma once

#include <string>

#include "base/json.h"
#include "base/masking/secrets.h"
#include "base/output.h"

namespace vprov::ui {

// In vprov's JSON formats, what is absent is null and never "".
inline Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

// Masks the strings in it as names, so the messages among them must have been masked.
inline std::string json_text(Json value, int indent = -1) {
  return to_text(masked_json(std::move(value)), indent) + "\n";
}

inline void print_json(Json value, int indent = -1) {
  print_verbatim(stdout, json_text(std::move(value), indent));
}

}  // namespace vprov::ui
