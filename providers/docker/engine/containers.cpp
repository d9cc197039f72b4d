#include "engine/containers.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/percent.h"
#include "config/boot_request.h"
#include "config/names.h"
#include "config/remote_request.h"
#include "engine/api/podman.h"
#include "engine/net/networks.h"
#include "model/members.h"

namespace vprov::docker {

VPROV_JSON_MEMBERS(Origin, name, generation, image_id, defaults)

namespace {

std::optional<Container> container_from(const Json& listing) {
  const auto origin = Json::parse(label_of(listing, label::origin), nullptr, false);
  if (!origin.is_object()) return std::nullopt;
  Container container{.id = text_at(listing, "/Id"),
                      .machine = label_of(listing, label::machine),
                      .origin = origin,
                      .listing = listing};
  for (const std::string name : member(listing, "/Names")) {
    if (name.rfind('/') == 0) container.name = name.substr(1);
  }
  // A container that the user makes from an image of a machine inherits the labels, but has neither of these.
  if (container.name != container.origin.name && text_at(listing, "/ImageID") != container.origin.image_id) {
    return std::nullopt;
  }
  const auto state = text_at(listing, "/State");
  if (state == "running" || state == "restarting") container.power = Power::running;
  if (state == "paused") container.power = Power::paused;
  return container;
}

bool is_attached(const Json& endpoint, const Attachment& attachment) {
  const auto id = text_at(endpoint, "/NetworkID");  // Empty until the first start.
  const auto address =
      text_at(endpoint, "/IPAMConfig/IPv4Address") + text_at(endpoint, "/IPAMConfig/IPv6Address");
  return (id.empty() || id == attachment.network_id) && address == attachment.address;
}

// Podman shows only the addresses that a container has at the moment.
bool is_attached_on_podman(const Json& endpoint, const Attachment& attachment) {
  return attachment.address.empty() || attachment.address == text_at(endpoint, "/IPAddress") ||
         attachment.address == text_at(endpoint, "/GlobalIPv6Address");
}

Request disconnect_request(const Container& container, const std::string& network) {
  return {"POST",
          "/networks/" + percent_encoded(network) + "/disconnect",
          {{"Container", container.id}, {"Force", true}}};
}

Error no_container(const std::string& machine) {
  return Error(fmt::format("the container of '{}' does not exist", machine), "Run `vprov up` to create it.");
}

}  // namespace

// Oldest generation first.
std::vector<Container> Containers::list(const std::vector<std::string>& labels) {
  std::vector<Container> containers;
  if (owner_.id.empty()) return containers;
  for (const auto& listing : engine_.list("containers/json", "label", labels)) {
    if (auto container = container_from(listing)) containers.push_back(std::move(*container));
  }
  if (engine_.is_podman() && !containers.empty()) {
    auto runs = runs_on_podman(engine_, labels);
    for (auto& container : containers) container.podman_run = runs[container.id];
  }
  std::ranges::sort(containers, {}, [](const Container& container) { return container.origin.generation; });
  return containers;
}

std::map<std::string, Container> Containers::all() {
  std::map<std::string, Container> newest;
  for (const auto& container : list({fmt::format("{}={}", label::project, owner_.id)})) {
    newest[container.machine] = container;
  }
  return newest;
}

std::optional<Container> Containers::find(const std::string& machine) {
  auto containers = list(filter_for(machine));
  return containers.empty() ? std::nullopt : std::optional(std::move(containers.back()));
}

Container Containers::get(const std::string& machine) {
  auto container = find(machine);
  if (!container) throw no_container(machine);
  return std::move(*container);
}

Container Containers::remove_older(const std::string& machine) {
  auto containers = list(filter_for(machine));
  if (containers.empty()) throw no_container(machine);
  auto newest = std::move(containers.back());
  containers.pop_back();
  for (const auto& older : containers) erase(older.path() + "?force=1", "the container " + older.name);
  if (newest.name == newest.origin.temporary_name()) {
    engine_.require("name the container " + newest.origin.name,
                    {"POST", newest.path() + "/rename?name=" + newest.origin.name});
    newest.name = newest.origin.name;
  }
  return newest;
}

void Containers::wire(const Container& container, const std::vector<Attachment>& attachments) {
  auto missing = attachments;
  // The engine would take away the wrong card of one that has renamed them.
  const bool may_leave =
      container.power == Power::stopped || !boots_as_machine(engine_.inspect(container.path() + "/json"));
  for (const auto& [network, endpoint] : member(container.listing, "/NetworkSettings/Networks").items()) {
    const auto wanted = std::ranges::find(missing, network, &Attachment::network);
    if (wanted != missing.end() &&
        (engine_.is_podman() ? is_attached_on_podman : is_attached)(endpoint, *wanted)) {
      missing.erase(wanted);
    } else if (wanted != missing.end() ||
               (may_leave && network.find(network_mark(owner_)) != std::string::npos)) {
      engine_.require("leave the network " + network, disconnect_request(container, network));
    }
  }
  for (const auto& attachment : missing) {
    auto endpoint = attachment.endpoint_config();
    if (engine_.is_podman() && !attachment.address.empty())
      endpoint["MacAddress"] = steady_mac(attachment.network, attachment.address);
    engine_.require("join the network " + attachment.network,
                    {"POST",
                     "/networks/" + percent_encoded(attachment.network) + "/connect",
                     {{"Container", container.id}, {"EndpointConfig", endpoint}}});
  }
}

void Containers::pause(const Container& container) {
  if (!engine_.has_cgroups()) {
    throw Error(
        "this rootless engine cannot pause a container, as `suspend` and a snapshot of a running machine "
        "need",
        "Use `vprov halt`. Pausing takes cgroup v2, with systemd on the host.");
  }
  engine_.require("pause the container", {"POST", container.path() + "/pause"});
}

std::map<std::string, std::string> Containers::anonymous_volumes(const Container& container) {
  const auto ours = volumes_of(container.machine);
  std::map<std::string, std::string> volumes;
  for (const auto& mount : member(container.listing, "/Mounts")) {
    const auto name = text_at(mount, "/Name");
    const auto path = text_at(mount, "/Destination");
    if (path != copies_folder && std::ranges::find(ours, name) != ours.end()) volumes[path] = name;
  }
  return volumes;
}

// Volumes are found by their labels, so none is forgotten if the container has gone before.
std::vector<std::string> Containers::remove(const std::string& machine) {
  std::vector<std::string> named;
  if (owner_.id.empty()) return named;
  for (const auto& container : list(filter_for(machine))) {
    for (const auto& mount : member(container.listing, "/Mounts")) {
      if (text_at(mount, "/Type") == "volume") named.push_back(text_at(mount, "/Name"));
    }
    if (container.power != Power::stopped) leave_networks(container);
    erase(container.path() + "?force=1", "the container " + container.name);
  }
  for (const auto& volume : volumes_of(machine)) {
    erase("/volumes/" + volume, "the volume " + volume);
    std::erase(named, volume);
  }
  return named;
}

// When containers leave a network at the same moment, Docker can lose count of its users, and then refuses to
// remove it. Taking turns costs nothing, as the kernel makes them wait anyway. A failure is for the removal
// to report.
void Containers::leave_networks(const Container& container) {
  static std::mutex turn;
  const std::scoped_lock lock(turn);
  for (const auto& [network, endpoint] : member(container.listing, "/NetworkSettings/Networks").items()) {
    engine_.send(disconnect_request(container, network));
  }
}

void Containers::remove_unused_volumes(const Container& container, const std::string& prefix) {
  auto spare = volumes_of(container.machine);
  for (const auto& mount : member(container.listing, "/Mounts")) std::erase(spare, text_at(mount, "/Name"));
  for (const auto& volume : spare) {
    if (volume.starts_with(prefix)) erase("/volumes/" + volume, "the volume " + volume);
  }
}

Json Containers::labels_for(const std::string& machine) const {
  return {{label::project, owner_.id}, {label::machine, machine}};
}

std::vector<std::string> Containers::filter_for(const std::string& machine) const {
  return {fmt::format("{}={}", label::project, owner_.id), fmt::format("{}={}", label::machine, machine)};
}

std::vector<std::string> Containers::volumes_of(const std::string& machine) {
  std::vector<std::string> names;
  const auto answer = engine_.list("volumes", "label", filter_for(machine));
  for (const auto& volume : member(answer, "/Volumes")) {
    // Podman 4 lists those that have either label.
    if (label_of(volume, label::project) == owner_.id && label_of(volume, label::machine) == machine)
      names.push_back(volume.at("Name"));
  }
  return names;
}

// The engine carries on with a removal that a killed vprov asked for, and refuses a second one meanwhile.
void Containers::erase(const std::string& path, std::string_view what) {
  auto reply = engine_.send({"DELETE", path});
  for (int tries = 0; tries < 300 && reply.status == 409 && reply.message().ends_with("in progress");
       ++tries) {
    pause_for(Seconds(0.1), {});
    reply = engine_.send({"DELETE", path});
  }
  if (!reply.ok() && reply.status != 404) {
    throw Error(fmt::format("cannot remove {}: {}", what, reply.message()));
  }
}

}  // namespace vprov::docker
