#include "config/scratch.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/formats/json_pointer.h"

namespace vprov::docker {
namespace {

constexpr const char* only_installs = "only_installs";

// Without these of the host's folders, an init system or a driver may not start.
bool is_of_the_kernel(const std::string& source) {
  if ((source + "/").starts_with("/dev/shm/")) return false;
  return std::ranges::any_of(std::array{"/sys/", "/dev/", "/lib/modules/"},
                             [&](const char* folder) { return (source + "/").starts_with(folder); });
}

Json items_if(const Json& list, const std::function<bool(const Json&)>& stays) {
  auto kept = Json::array();
  std::copy_if(list.begin(), list.end(), std::back_inserter(kept), stays);
  return kept;
}

// An image keeps its container's variables, passwords too. An installer needs only the way to its proxy.
void keep_only_proxies(ContainerSpec& container_spec) {
  container_spec.env_files.clear();
  container_spec.body["Env"] = items_if(member(container_spec.body, "/Env"), [](const std::string& entry) {
    const auto name = entry.substr(0, entry.find('='));
    return name.ends_with("_proxy") || name.ends_with("_PROXY");
  });
}

}  // namespace

void isolate(ContainerSpec& container_spec, const MachineSpec& scratch) {
  if (scratch.vm.flag(only_installs)) keep_only_proxies(container_spec);
  container_spec.name.clear();
  container_spec.ports.clear();
  container_spec.networks.clear();
  container_spec.links.clear();
  container_spec.workstation_mounts.clear();

  auto& body = container_spec.body;
  body["Hostname"] = scratch.name;
  for (const auto* key : {"Domainname", "MacAddress", "ExposedPorts", "Labels"}) body.erase(key);
  auto& host = body["HostConfig"];
  host["Mounts"] = items_if(member(host, "/Mounts"), [](const Json& mount) {
    const auto source = text_at(mount, "/Source");
    return source.empty() || is_of_the_kernel(source);
  });
  host["Binds"] = items_if(member(host, "/Binds"), [](const std::string& bind) {
    return is_of_the_kernel(bind.substr(0, bind.find(':')));
  });
  for (const auto* key : {"RestartPolicy", "LogConfig", "VolumesFrom"}) host.erase(key);
  for (const std::string key : {"PidMode", "IpcMode"}) {
    if (text_at(host, "/" + key).starts_with("container:")) host.erase(key);
  }
}

MachineSpec without_systemd(MachineSpec spec) {
  spec.ssh = {};
  auto& docker = spec.providers["docker"];
  const auto* given = docker.find("create_args");
  const auto flags = Json::array({given != nullptr ? given->value : Json(), "--entrypoint=sh"});
  std::erase_if(docker.values, [](const Setting& setting) {
    return std::ranges::count(std::array{"create_args", "has_ssh", "stop_timeout", "systemd", "volumes"},
                              setting.name) > 0;
  });
  spec.vm.values.push_back({only_installs, true});
  docker.values.push_back({"create_args", flags});
  docker.values.push_back({"systemd", false});
  return spec;
}

}  // namespace vprov::docker
