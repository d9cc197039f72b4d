#include "engine/systemd.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/formats/json_pointer.h"
#include "config/boot_request.h"
#include "engine/exec/helper_container.h"
#include "sdk/container/systemd.h"

namespace vprov::docker {
namespace {

// Nobody, so that the folder's owner is taken, unless the engine shares the user's ids.
std::string host_writer(Engine& engine) {
  if (engine.is_rootless()) return "0 0";
  if (::getuid() == 0) return {};
  std::vector<gid_t> groups(::getgroups(0, nullptr));
  if (::getgroups(static_cast<int>(groups.size()), groups.data()) < 0) throw_errno("cannot list your groups");
  return fmt::format("{} {} {}", ::getuid(), ::getgid(), fmt::join(groups, " "));
}

}  // namespace

void prepare_boot(Engine& engine, const Instance& machine, const ContainerSpec& container_spec, Json& body) {
  if (!engine.has_cgroups()) {
    throw Error(container_spec.source.where,
                "this rootless engine gives a container no cgroups, which systemd needs",
                "Use a host with cgroup v2 and systemd, or an engine that runs as root.");
  }
  BootFacts facts;
  for (const auto& attachment : attachments_of(machine)) facts.addresses.push_back(attachment.address);
  // A copy has its owner already.
  if (engine.endpoint().is_local() && !container_spec.shared_folders.empty()) {
    facts.folders = container_spec.shared_folders;
    facts.writer = host_writer(engine);
    facts.has_fuse = fs::exists("/dev/fuse");
  }
  add_boot_command(body, container_spec, facts);
}

void install_boot_files(Engine& engine, const Container& container) {
  engine.require("prepare the container for systemd", {.method = "PUT",
                                                       .path = container.path() + "/archive?path=/usr/lib",
                                                       .upload = beside_module("docker-boot.tar")});
}

void await_systemd(const Instance& machine, const Json& details, Guest& guest, Task& task) {
  // Process 1 is then not the container's own command.
  const auto processes = text_at(details, "/HostConfig/PidMode");
  if ((!processes.empty() && processes != "private") || member(details, "/HostConfig/Init") == true) return;
  const auto signal = text_at(details, "/Config/StopSignal");
  container::await_systemd(machine,
                           {.stops_like_systemd = signal.ends_with("RTMIN+3") || signal == "37",
                            .is_whole = boots_as_machine(details)},
                           guest, task);
}

}  // namespace vprov::docker
