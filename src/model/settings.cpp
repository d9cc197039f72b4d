#include "model/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/formats/number.h"
#include "base/text.h"

namespace vprov {
namespace {

[[noreturn]] void throw_wrong_kind(const Setting& setting, std::string_view wanted) {
  throw Error(setting.where,
              fmt::format("'{}' must be {}, not {}", setting.name, wanted, to_text(setting.value)));
}

}  // namespace

std::string Setting::text() const {
  if (value.is_structured()) throw_wrong_kind(*this, "a string");
  return value.is_string() ? value.get<std::string>() : value.dump();
}

bool Setting::flag() const {
  if (value == "true" || value == "false") return value == "true";
  if (!value.is_boolean()) throw_wrong_kind(*this, "true or false");
  return value.get<bool>();
}

std::int64_t Setting::integer() const {
  if (value.is_number() && std::trunc(value.get<double>()) == value.get<double>()) {
    return value.get<std::int64_t>();
  }
  const auto digits = value.is_string() ? trim(value.get_ref<const std::string&>()) : "";
  const auto number = parse_number<std::int64_t>(digits);
  if (!number) throw_wrong_kind(*this, "a whole number");
  return *number;
}

std::vector<std::string> Setting::texts() const {
  if (!value.is_array()) return {text()};
  std::vector<std::string> items;
  for (const auto& item : value) items.push_back(Setting{name, item, where}.text());
  return items;
}

const Setting* Settings::find(std::string_view name) const {
  const auto found = std::ranges::find(values, name, &Setting::name);
  return found == values.end() ? nullptr : &*found;
}

Location Settings::where_is(std::string_view name) const {
  const auto* setting = find(name);
  return setting != nullptr ? setting->where : where;
}

std::string Settings::text(std::string_view name, std::string otherwise) const {
  const auto* setting = find(name);
  return setting != nullptr ? setting->text() : std::move(otherwise);
}

bool Settings::flag(std::string_view name, bool otherwise) const {
  const auto* setting = find(name);
  return setting != nullptr ? setting->flag() : otherwise;
}

std::int64_t Settings::integer(std::string_view name, std::int64_t otherwise) const {
  const auto* setting = find(name);
  return setting != nullptr ? setting->integer() : otherwise;
}

std::vector<std::string> Settings::texts(std::string_view name) const {
  const auto* setting = find(name);
  return setting != nullptr ? setting->texts() : std::vector<std::string>{};
}

void Settings::allow_only(const std::vector<std::string>& known, std::string_view noun,
                          Findings& findings) const {
  const auto check = [&](const auto& entry) {
    if (std::ranges::find(known, entry.name) != known.end()) return;
    findings.error({fmt::format("unknown {} '{}'", noun, entry.name), entry.where,
                    suggest(entry.name, known, "Remove it.")});
  };
  std::ranges::for_each(values, check);
  std::ranges::for_each(calls, check);
}

void from_json(const Json& json, Settings& settings) {
  settings = {.where = json.value("where", Location{})};
  if (const auto values = json.find("values"); values != json.end()) {
    for (const auto& row : *values) settings.values.push_back({row.at(0), row.at(1), row.at(2)});
  }
  if (const auto calls = json.find("calls"); calls != json.end()) {
    for (const auto& row : *calls) settings.calls.push_back({row.at(0), row.at(1), row.at(2), row.at(3)});
  }
}

void to_json(Json& json, const Settings& settings) {
  json = {{"where", settings.where}};
  for (const auto& [name, value, where] : settings.values) {
    json["values"].push_back(Json::array({name, value, where}));
  }
  for (const auto& [name, arguments, keywords, where] : settings.calls) {
    json["calls"].push_back(Json::array({name, arguments, keywords, where}));
  }
}

void from_json(const Json& json, Location& where) {
  where = json.is_null() ? Location{} : Location::parse(json.get_ref<const std::string&>());
}

void to_json(Json& json, const Location& where) {
  json = where.str();
}

}  // namespace vprov
