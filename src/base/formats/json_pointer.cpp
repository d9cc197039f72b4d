#include "base/formats/json_pointer.h"

namespace vprov {

const Json& member(const Json& json, const std::string& pointer) {
  static const Json nothing;
  const Json::json_pointer path(pointer);
  return json.contains(path) ? json.at(path) : nothing;
}

std::string text_at(const Json& json, const std::string& pointer) {
  const auto& value = member(json, pointer);
  return value.is_string() ? value.get<std::string>() : "";
}

}  // namespace vprov
