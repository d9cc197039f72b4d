#pragma once

#include <optional>

#include "base/json.h"

// The library's own macros of this kind serve only its unordered JSON type.
// A key that is missing or null leaves its member at the default.
#define VPROV_READ_MEMBER(member) vprov::read_member(json, #member, value.member);
#define VPROV_WRITE_MEMBER(member) vprov::write_member(json, #member, value.member);
// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot stand in parentheses
#define VPROV_JSON_READER(Type, ...)                                          \
  void from_json(const vprov::Json& json, Type& value) {                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(VPROV_READ_MEMBER, __VA_ARGS__)) \
  }
#define VPROV_JSON_MEMBERS(Type, ...)                                          \
  VPROV_JSON_READER(Type, __VA_ARGS__)                                         \
  void to_json(vprov::Json& json, const Type& value) {                         \
    json = vprov::Json::object();                                              \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(VPROV_WRITE_MEMBER, __VA_ARGS__)) \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace vprov {

template <typename T>
void read_member(const Json& json, const char* key, T& member) {
  if (const auto found = json.find(key); found != json.end() && !found->is_null()) member = found->get<T>();
}

template <typename T>
void read_member(const Json& json, const char* key, std::optional<T>& member) {
  if (const auto found = json.find(key); found != json.end() && !found->is_null()) member = found->get<T>();
}

template <typename T>
void write_member(Json& json, const char* key, const T& member) {
  append(json, key, member);
}

template <typename T>
void write_member(Json& json, const char* key, const std::optional<T>& member) {
  if (member) append(json, key, *member);
}

}  // namespace vprov
