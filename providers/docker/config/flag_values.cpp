#include "config/flag_values.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/formats/number.h"
#include "base/text.h"

namespace vprov::docker::flag_value {
namespace {

std::pair<std::string, std::string> cut(const std::string& text, char separator) {
  const auto at = text.find(separator);
  return {text.substr(0, at), at == std::string::npos ? "" : text.substr(at + 1)};
}

// `digits` times `unit`, if that is a number from 0 to what the API can hold.
std::int64_t scaled(std::string_view digits, double unit, const char* expected) {
  const auto number = parse_number<double>(digits).value_or(-1);
  const bool in_range = number >= 0 && number * unit < 9e18;
  if (!in_range) throw Error(expected);
  return std::llround(number * unit);
}

void set_mount_option(Json& mount, const std::string& key, const std::string& value) {
  const auto is_on = [&] { return boolean(value.empty() ? "true" : value); };
  if (key == "type") {
    mount["Type"] = value;
  } else if (key == "source" || key == "src") {
    mount["Source"] = value;
  } else if (key == "target" || key == "destination" || key == "dst") {
    mount["Target"] = value;
  } else if (key == "readonly" || key == "ro") {
    mount["ReadOnly"] = is_on();
  } else if (key == "consistency") {
    mount["Consistency"] = value;
  } else if (key == "bind-propagation") {
    mount["BindOptions"]["Propagation"] = value;
  } else if (key == "volume-nocopy") {
    mount["VolumeOptions"]["NoCopy"] = is_on();
  } else if (key == "tmpfs-size") {
    mount["TmpfsOptions"]["SizeBytes"] = bytes(value);
  } else {
    throw Error("a mount without the option '" + key + "'");
  }
}

// Splits at commas that are outside double quotes, and drops the quotes.
std::vector<std::string> csv_fields(const std::string& line) {
  std::vector<std::string> fields(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      fields.emplace_back();
    } else {
      fields.back() += c;
    }
  }
  return fields;
}

}  // namespace

Json text(const std::string& value) {
  return value;
}

Json boolean(const std::string& value) {
  if (value != "true" && value != "false" && value != "1" && value != "0") throw Error("true or false");
  return value == "true" || value == "1";
}

Json integer(const std::string& value) {
  const auto number = parse_number<std::int64_t>(value);
  if (!number) throw Error("a whole number");
  return *number;
}

Json bytes(const std::string& value) {
  if (value == "-1") return -1;
  auto size = lower_case(value);
  if (size.ends_with('b')) size.pop_back();
  if (size.ends_with('i')) size.pop_back();
  const auto power = size.empty() ? std::string::npos : std::string_view("kmgtp").find(size.back());
  if (power != std::string::npos) size.pop_back();
  return scaled(trim(size), power == std::string::npos ? 1 : std::pow(1024, power + 1),
                "a size such as 512m");
}

Json nano_cpus(const std::string& value) {
  return scaled(value, 1e9, "a number such as 1.5");
}

Json duration(const std::string& value) {
  constexpr const char* expected = "a time such as 30s or 1m30s";
  static const std::map<std::string_view, double> units{{"ns", 1},  {"us", 1e3}, {"ms", 1e6},
                                                        {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
  if (value == "0") return 0;
  std::int64_t total = 0;
  std::string_view rest = value;
  do {
    const auto number = rest.substr(0, rest.find_first_not_of("0123456789."));
    rest.remove_prefix(number.size());
    const auto unit = units.find(rest.substr(0, rest.find_first_of("0123456789.")));
    if (unit == units.end()) throw Error(expected);
    rest.remove_prefix(unit->first.size());
    if (__builtin_add_overflow(total, scaled(number, unit->second, expected), &total)) throw Error(expected);
  } while (!rest.empty());
  return total;
}

Json shell_test(const std::string& value) {
  return Json::array({"CMD-SHELL", value});
}

Json gpus(const std::string& value) {
  constexpr const char* expected = R"(all, a number, or devices as in '"device=0,1"')";
  auto request = Json::object();
  std::vector<std::string> capabilities;
  for (const auto& field : csv_fields(value)) {
    const auto [key, setting] = cut(field.find('=') == std::string::npos ? "count=" + field : field, '=');
    if (key == "count") {
      request["Count"] = setting == "all" ? -1 : scaled(setting, 1, expected);
    } else if (key == "device") {
      request["DeviceIDs"] = split(setting, ',');
    } else if (key == "driver") {
      request["Driver"] = setting;
    } else if (key == "capabilities") {
      capabilities = split(setting, ',');
    } else {
      throw Error(expected);
    }
  }
  if (request.contains("Count") && request.contains("DeviceIDs")) throw Error(expected);
  if (!request.contains("DeviceIDs")) request.emplace("Count", 1);
  capabilities.emplace_back("gpu");
  request["Capabilities"].push_back(capabilities);
  return request;
}

Json one_word(const std::string& value) {
  return Json::array({value});
}

Json assignment(const std::string& value) {
  const auto [key, rest] = cut(value, '=');
  if (key.empty()) throw Error("KEY=VALUE");
  return Json::object({{key, rest}});
}

Json tmpfs(const std::string& value) {
  const auto [path, options] = cut(value, ':');
  if (!path.starts_with('/')) throw Error("an absolute path");
  return Json::object({{path, options}});
}

Json host(const std::string& value) {
  const auto [name, address] = cut(value, value.find('=') == std::string::npos ? ':' : '=');
  if (name.empty() || address.empty()) throw Error("NAME:ADDRESS");
  return name + ":" + address;
}

Json device(const std::string& value) {
  auto parts = split(value, ':');
  std::string permissions = "rwm";
  if (parts.size() > 1 && parts.back().find_first_not_of("rwm") == std::string::npos) {
    permissions = parts.back();
    parts.pop_back();
  }
  if (parts.empty() || parts.size() > 2 || !parts.front().starts_with('/') ||
      !parts.back().starts_with('/')) {
    throw Error("HOST_PATH[:GUEST_PATH][:PERMISSIONS]");
  }
  return {
      {"PathOnHost", parts.front()}, {"PathInContainer", parts.back()}, {"CgroupPermissions", permissions}};
}

Json ulimit(const std::string& value) {
  const auto [name, limits] = cut(value, '=');
  const auto [soft, hard] = cut(limits, ':');
  if (name.empty() || soft.empty()) throw Error("NAME=SOFT[:HARD]");
  return {{"Name", name}, {"Soft", integer(soft)}, {"Hard", integer(hard.empty() ? soft : hard)}};
}

Json restart(const std::string& value) {
  const auto [policy, retries] = cut(value, ':');
  return {{"Name", policy}, {"MaximumRetryCount", integer(retries.empty() ? "0" : retries)}};
}

Json mount(const std::string& value) {
  Json result{{"Type", "volume"}};
  for (const auto& field : split(value, ',')) {
    const auto [key, setting] = cut(field, '=');
    set_mount_option(result, key, setting);
  }
  if (!result.value("Target", "").starts_with('/')) throw Error("a mount with an absolute target");
  return result;
}

}  // namespace vprov::docker::flag_value
