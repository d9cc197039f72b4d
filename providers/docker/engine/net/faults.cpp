#include "engine/net/faults.h"

#include <fmt/core.h>

#include <set>

#include "base/formats/digest.h"
#include "base/workers.h"
#include "config/names.h"
#include "engine/api/pending_creations.h"
#include "engine/exec/helper_container.h"
#include "sdk/faults/helper.h"

namespace vprov::docker {
namespace {

// This file says that the machine's helper container may exist.
fs::path helper_mark(const Instance& machine) {
  return machine.folder / "net-helper";
}

// Newer engines choose other MACs at each start, and list none for a stopped container.
NetworkIdentity identity_of(const Instance& machine, const std::optional<Container>& container) {
  std::set<std::string> macs;
  std::set<std::string> addresses;
  for (const auto& attachment : attachments_of(machine)) addresses.insert(attachment.address);
  if (container && container->power != Power::stopped) {
    for (const auto& endpoint : member(container->listing, "/NetworkSettings/Networks")) {
      macs.insert(text_at(endpoint, "/MacAddress"));
      addresses.insert({text_at(endpoint, "/IPAddress"), text_at(endpoint, "/GlobalIPv6Address")});
    }
  }
  macs.erase("");
  addresses.erase("");
  return {{macs.begin(), macs.end()}, {addresses.begin(), addresses.end()}};
}

Json helper_request(const Owner& owner, const Container& container, const Json& details,
                    const std::vector<std::string>& arguments) {
  return {{"Image", details.at("Image")},
          {"Entrypoint", Json::array({"/" + faults::helper_file().filename().string()})},
          {"Cmd", arguments},
          {"User", "0"},
          {"WorkingDir", "/"},
          {"Healthcheck", {{"Test", Json::array({"NONE"})}}},
          {"Labels", {{label::project, owner.id}, {label::machine, ""}, {label::origin, ""}}},
          {"HostConfig",
           {{"NetworkMode", "container:" + container.id},
            {"UsernsMode", text_at(details, "/HostConfig/UsernsMode") == "host" ? "host" : ""},
            {"CapAdd", Json::array({"NET_ADMIN"})},
            {"LogConfig", {{"Type", "none"}}},
            {"SecurityOpt", Json::array({"label=disable"})}}}};
}

}  // namespace

NetworkIdentity ContainerFaults::identify(const Instance& machine) {
  return identity_of(machine, containers_.find(machine.spec.name));
}

void ContainerFaults::apply(const Instance& machine, const std::vector<FaultyLink>& links, Task& task) {
  constexpr const char* purpose = "set its network faults";
  clean_up(machine, task);
  const auto container = containers_.get(machine.spec.name);
  const auto body = helper_request(owner_, container, engine_.inspect(container.path() + "/json"),
                                   faults::helper_arguments(identity_of(machine, container), links));
  const auto path = "/containers/" + helper_name(machine);
  write_atomically(helper_mark(machine), "");
  try {
    create_helper(engine_, owner_, helper_name(machine), body, purpose);
    faults::check_helper_result(run_helper(
        engine_, path, "docker-net-helper.tar", purpose, [](std::string_view /*output*/) {}, task.stop()));
  } catch (...) {
    problems_of([&] { remove_helper(machine); });
    throw;
  }
  remove_helper(machine);
}

void ContainerFaults::clean_up(const Instance& machine, Task& task) {
  if (!fs::exists(helper_mark(machine))) return;
  await_creations(engine_, owner_, task);
  remove_helper(machine);
}

std::string ContainerFaults::helper_name(const Instance& machine) const {
  return fmt::format("vprov-{}-net-{}", owner_.id, hex_digest(machine.spec.name).substr(0, 12));
}

// `v` takes the volumes that the image has asked for.
void ContainerFaults::remove_helper(const Instance& machine) {
  containers_.erase(fmt::format("/containers/{}?force=1&v=1", helper_name(machine)), "a temporary container");
  fs::remove(helper_mark(machine));
}

}  // namespace vprov::docker
