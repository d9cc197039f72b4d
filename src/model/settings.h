#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json.h"

namespace vprov {

// `x.name = value`, or the keyword `name: value`. Symbols have become strings.
struct Setting {
  std::string name;
  Json value;
  Location where;

  // Each throws an Error that names the setting and its line if the value is of another kind.
  std::string text() const;  // Numbers are text too.
  bool flag() const;
  std::int64_t integer() const;            // Also from text such as "2048".
  std::vector<std::string> texts() const;  // A lone value is a list of one.
};

// `x.name first, second, key: value`
struct Call {
  std::string name;
  Json arguments = Json::array();
  Json keywords = Json::object();
  Location where;
};

// What a file said to one config object. It holds no defaults, and nothing that was set to nil.
struct Settings {
  Location where;
  std::vector<Setting> values;
  std::vector<Call> calls;

  const Setting* find(std::string_view name) const;
  Location where_is(std::string_view name) const;  // Its line, or else the object's.

  std::string text(std::string_view name, std::string otherwise = {}) const;
  bool flag(std::string_view name, bool otherwise = false) const;
  std::int64_t integer(std::string_view name, std::int64_t otherwise = 0) const;
  std::vector<std::string> texts(std::string_view name) const;

  // Reports each value and call that is not `known` as an "unknown <noun>", with the nearest name.
  void allow_only(const std::vector<std::string>& known, std::string_view noun, Findings& findings) const;
};

// As JSON, where every key is optional:
//   {"where": "Vagrantfile:3", "values": [[name, value, where]...],
//    "calls": [[name, arguments, keywords, where]...]}
void from_json(const Json& json, Settings& settings);
void to_json(Json& json, const Settings& settings);
void from_json(const Json& json, Location& where);
void to_json(Json& json, const Location& where);

}  // namespace vprov
