#include "engine/host/facts.h"

#include <fmt/core.h>

#include <fstream>

#include "base/text.h"
#include "embedded/host/describe_host.sh.h"
#include "sdk/diagnostics.h"

namespace vprov::libvirt {
namespace {

HostFacts look_at_this_computer() {
  HostFacts facts{.boot_id = own_boot_id(),
                  .has_kvm = fs::exists("/dev/kvm"),
                  .default_route_devices = default_route_devices(),
                  .subnets = host_subnets()};
  std::error_code gone;  // Devices come and go with other machines.
  for (const auto& entry : fs::directory_iterator("/sys/class/net", gone)) {
    const auto& folder = entry.path();
    if (int type = 0; std::ifstream(folder / "type") >> type) {
      facts.devices.push_back({folder.filename(), type == 1, fs::exists(folder / "bridge", gone),
                               fs::exists(folder / "wireless", gone)});
    }
  }
  return facts;
}

}  // namespace

std::string own_boot_id() {
  return std::string(trim(read_file("/proc/sys/kernel/random/boot_id")));
}

HostFacts look_at_host(const Connection& connection) {
  auto* host = connection.remote_host();
  if (host == nullptr) return look_at_this_computer();
  const auto answer = host->capture({"sh", "-c", std::string(embedded::describe_host_sh)});
  auto facts = HostFacts::parse(answer.out);
  if (facts.boot_id.empty() || facts.processor.empty() || !facts.programs.contains("ip")) {
    throw Error(fmt::format("cannot look at the host {}: {}", host->name(), trim(answer.err)),
                "It must run Linux, have iproute2, and give that user a shell.");
  }
  return facts;
}

fs::file_type file_type_on_host(const Connection& connection, const std::string& path) {
  auto* host = connection.remote_host();
  if (std::error_code hidden; host == nullptr) {
    const auto type = fs::symlink_status(path, hidden).type();
    return type == fs::file_type::none ? fs::file_type::unknown : type;
  }
  const auto answer = host->capture({"env", "LC_ALL=C", "stat", "-c", "%F", "--", path});
  if (answer.status == 0)
    return answer.out.ends_with("socket\n") ? fs::file_type::socket : fs::file_type::regular;
  return answer.err.ends_with("Permission denied\n") ? fs::file_type::unknown : fs::file_type::not_found;
}

std::string host_install_hint(const Connection& connection, const std::vector<std::string>& packages) {
  if (!connection.daemon().is_remote()) return install_hint(packages);
  return fmt::format("On {}, install what Debian calls {}.", connection.daemon().host,
                     join(packages, " and "));
}

}  // namespace vprov::libvirt
