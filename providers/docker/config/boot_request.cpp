#include "config/boot_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/json_pointer.h"
#include "config/flag_values.h"
#include "config/sections.h"

namespace vprov::docker {
namespace {

constexpr const char* boot_script = "/usr/lib/vprov/boot.sh";

}  // namespace

void add_boot_command(Json& body, const ContainerSpec& container_spec, const BootFacts& facts) {
  std::vector<std::string> words{"user=" + container_spec.user};
  for (const std::string name : {"hosts", "hostname", "resolv.conf"}) {
    if (!is_mounted(body, "/etc/" + name)) words.push_back("own=" + name);
  }
  for (const auto& address : facts.addresses) words.push_back("address=" + address);
  words.push_back("writer=" + facts.writer);
  auto folders = facts.folders;
  std::ranges::sort(folders, {}, &SharedFolder::path);
  for (const auto& [path, owner, group] : folders) {
    words.push_back(fmt::format("folder={}:{}:{}", owner, group, path));
  }
  body["Entrypoint"] = Json::array({boot_script});
  body["Cmd"] = words;

  const auto& devices = member(body, "/HostConfig/Devices");
  const auto is_fuse = [](const Json& device) { return text_at(device, "/PathInContainer") == "/dev/fuse"; };
  if (facts.has_fuse && std::none_of(devices.begin(), devices.end(), is_fuse)) {
    body["HostConfig"]["Devices"].push_back(flag_value::device("/dev/fuse"));
  }
}

bool boots_as_machine(const Json& details) {
  return text_at(details, "/Path") == boot_script;
}

}  // namespace vprov::docker
