#include "config/names.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"

namespace vprov::libvirt {

std::string plain_name(const std::string& text) {
  auto name = text.substr(0, 48);
  const auto is_odd = [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != '.'; };
  std::ranges::replace_if(name, is_odd, '-');
  return name;
}

std::string distinct_name(const std::string& text) {
  auto name = plain_name(text);
  return name == text ? name : name + "-" + hex_digest(text).substr(0, 8);
}

std::string domain_uuid(const std::string& project, const std::string& machine) {
  auto digits = hex_digest(project + "/" + machine).substr(0, 32);
  for (const int at : {20, 16, 12, 8}) digits.insert(at, "-");
  return digits;
}

std::string project_network_name(const std::string& project, const std::string& label) {
  return fmt::format("vprov-{}-{}", project, distinct_name(label));
}

std::string machine_volume_prefix(const std::string& project, const std::string& machine) {
  // No name holds a '+', so the prefix of "web" does not match the volumes of "web-1".
  return fmt::format("vprov-{}-{}+", project, distinct_name(machine));
}

std::string disk_set_prefix(const std::string& project, const std::string& machine, const std::string& set) {
  return machine_volume_prefix(project, machine) + (set.empty() ? "" : set + "+");
}

std::string shared_volume_prefix(const std::string& project) {
  return fmt::format("vprov-{}+", project);
}

}  // namespace vprov::libvirt
