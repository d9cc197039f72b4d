#include "engine/container_factory.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/formats/percent.h"
#include "base/workers.h"
#include "config/create_request.h"
#include "config/env_file.h"
#include "config/names.h"
#include "engine/api/pending_creations.h"
#include "engine/api/podman.h"
#include "engine/input_digests.h"
#include "engine/limits.h"
#include "engine/storage/attributes.h"
#include "engine/systemd.h"

namespace vprov::docker {
namespace {

// The digest tells apart folders with one name, and machines whose names differ only in forbidden characters.
std::string container_name(const Owner& owner, const std::string& machine) {
  return name_part(fmt::format("{}_{}_{}", owner.root.filename().string(), machine,
                               hex_digest(owner.id + machine).substr(0, 8)));
}

Error name_taken(const std::string& name, const Location& where) {
  return {where, fmt::format("the container name '{}' is already in use", name),
          "Choose another `name`, or remove the container that has it."};
}

Error no_link_target(const Link& link) {
  return {link.where,
          fmt::format("cannot link to '{}': no such machine or container is running", link.target),
          "Start it first, or correct the name."};
}

}  // namespace

void ContainerFactory::create(Instance& machine, const ContainerSpec& container_spec, Task& task) {
  auto request = prepare(machine, container_spec, task);
  const auto image = images_.obtain(container_spec.source, task);
  request.origin.defaults = image.defaults;
  fs::remove_all(Extras::folder(machine));
  submit(std::move(request), machine, container_spec, image, {}, task);
}

void ContainerFactory::replace(Instance& machine, const ContainerSpec& container_spec, Task& task) {
  const auto old = finish(machine, task);
  auto request = prepare(machine, container_spec, task);
  const auto& name = request.origin.name;
  if (name != old.name && !engine_.list("containers/json", "name", {"^/" + name + "$"}).empty()) {
    throw name_taken(name, container_spec.where);
  }
  request.origin.generation = old.origin.generation + 1;
  request.origin.defaults = old.origin.defaults;
  task.say("moving its files to a container with the new settings");
  const auto image = images_.commit(old.id, task);
  try {
    Copier copier(engine_, owner_, machine, image.name, {}, &old);
    copier.download_extras(Extras::of(machine, request.origin.generation), task);
  } catch (...) {
    problems_of([&] { Copier::remove_all(engine_, owner_, machine); });
    throw;
  }
  Copier::remove_all(engine_, owner_, machine);
  submit(std::move(request), machine, container_spec, image, containers_.anonymous_volumes(old), task);
  finish(machine, task);
}

Container ContainerFactory::finish(const Instance& machine, Task& task) {
  auto container = containers_.remove_older(machine.spec.name);
  const auto extras = Extras::of(machine, container.origin.generation);
  // Once it has run, its files are newer than these.
  if (fs::exists(extras.attributes) && text_at(container.listing, "/State") == "created") {
    restore_attributes(engine_, container, containers_.anonymous_volumes(container), extras.attributes, task);
  }
  std::error_code none;
  for (const auto& file : fs::directory_iterator(Extras::folder(machine), none)) {
    if (file != extras.etc) fs::remove(file);
  }
  return container;
}

void ContainerFactory::restore(Instance& machine, const ContainerSpec& container_spec, const Image& image,
                               const Json& defaults, const Volumes& volumes, const Extras& extras,
                               Task& task) {
  auto request = prepare(machine, container_spec, task);
  if (containers_.find(machine.spec.name)) {
    request.origin.generation = containers_.remove_older(machine.spec.name).origin.generation + 1;
  }
  request.origin.defaults = defaults;
  const auto own = Extras::of(machine, request.origin.generation);
  fs::remove(own.etc);
  fs::remove(own.attributes);
  if (fs::exists(extras.etc)) {
    write_atomically(own.etc, read_file(extras.etc));
    std::error_code other_file_system;
    fs::create_hard_link(extras.attributes, own.attributes, other_file_system);
    if (other_file_system) fs::copy_file(extras.attributes, own.attributes);
  }
  submit(std::move(request), machine, container_spec, image, volumes, task);
}

void ContainerFactory::check(const ContainerSpec& container_spec) {
  read_env_files(container_spec, owner_.root);
  for (const auto& link : container_spec.links) {
    if (containers_.find(link.target)) continue;
    const auto target = engine_.inspect("/containers/" + percent_encoded(link.target) + "/json");
    if (member(target, "/State/Running") == false) throw no_link_target(link);
  }
  for (const auto& mount : member(container_spec.body, "/HostConfig/Mounts")) {
    const auto source = text_at(mount, "/Source");
    if (!engine_.endpoint().is_local() &&
        std::ranges::count(container_spec.workstation_mounts, source, &WorkstationMount::source) == 0) {
      continue;
    }
    std::error_code unreadable;  // The engine may see more than the user does.
    const bool missing = mount.at("Type") == "bind" && !fs::exists(source, unreadable) && !unreadable;
    if (!missing || std::ranges::count(container_spec.folders_to_create, source) > 0) continue;
    throw Error(container_spec.where, fmt::format("its folder {} no longer exists", source),
                "Put it back. If the project has moved, run `vprov reload` first.");
  }
}

// All that can fail for the user's reasons comes before the slow work on the image.
ContainerFactory::CreateRequest ContainerFactory::prepare(Instance& machine,
                                                          const ContainerSpec& container_spec, Task& task) {
  CreateRequest request{
      {.name = container_spec.name.empty() ? container_name(owner_, machine.spec.name) : container_spec.name},
      container_spec.body};
  auto& body = request.body;
  // Engines before 25 take one network here. `Containers::wire` adds the others.
  const auto first = attachments_of(machine).at(0);
  body["HostConfig"]["NetworkMode"] = first.network;
  body["NetworkingConfig"]["EndpointsConfig"][first.network] = first.endpoint_config();
  add_env_files(body, read_env_files(container_spec, owner_.root));
  add_links(request, container_spec, first.network);
  for (const auto& folder : container_spec.folders_to_create) fs::create_directories(folder);
  if (engine_.endpoint().is_local()) {
    add_ports(body, ports_.choose(machine, container_spec, task));
    hide_state(body, container_spec.where);
  } else {
    for (const auto& port : container_spec.ports) body["ExposedPorts"][guest_key(port)] = Json::object();
  }
  allow_binds_under_selinux(body);
  load_seccomp_profile(body, owner_.root);
  fit_limits(engine_, body, task);
  if (container_spec.systemd) prepare_boot(engine_, machine, container_spec, body);
  return request;
}

// The engine's own links work only on its default network.
void ContainerFactory::add_links(CreateRequest& request, const ContainerSpec& container_spec,
                                 const std::string& own_network) {
  for (const auto& link : container_spec.links) {
    const auto machine = containers_.find(link.target);
    const auto target = engine_.inspect(
        (machine ? machine->path() : "/containers/" + percent_encoded(link.target)) + "/json");
    const auto& networks = member(target, "/NetworkSettings/Networks");
    const auto shared = networks.contains(own_network) ? networks.find(own_network) : networks.begin();
    const auto endpoint = shared == networks.end() ? Json() : *shared;
    auto address = text_at(endpoint, "/IPAMConfig/IPv4Address");
    if (address.empty()) address = text_at(endpoint, "/IPAddress");
    if (address.empty()) throw no_link_target(link);
    add_link(request.body, link, target, address);
    if (shared.key() != own_network) request.linked_networks.insert(shared.key());
  }
}

void ContainerFactory::submit(CreateRequest&& request, const Instance& machine,
                              const ContainerSpec& container_spec, const Image& image, const Volumes& volumes,
                              Task& task) {
  auto& [origin, body, linked_networks] = request;
  const auto labels = containers_.labels_for(machine.spec.name);
  origin.defaults.emplace("Healthcheck", Json(image.defaults.at("Healthcheck")));  // If the record has none.
  apply_defaults(body, origin.defaults, image.defaults);
  if (container_spec.remains_running) keep_running(body);
  add_volumes(body, origin.defaults, volumes, labels);
  origin.image_id = image.id;
  body["Image"] = image.name;
  body["Labels"].update(labels);
  body["Labels"][label::origin] = to_text(origin);
  if (engine_.endpoint().is_local()) {
    make_mount_points(body);
  } else {
    copies_.add_to(body, machine, container_spec, origin, task);
  }
  adapt_to_podman(engine_, owner_, body);

  const auto name = origin.generation == 0 ? origin.name : origin.temporary_name();
  const auto reply = send_creation(engine_, owner_,
                                   {"POST",
                                    fmt::format("/containers/create?name={}&platform={}", name,
                                                percent_encoded(container_spec.source.platform)),
                                    body},
                                   "/containers/" + name + "/json");
  if (reply.status == 409 || (!reply.ok() && reply.message().ends_with("name is already in use")))
    throw name_taken(name, container_spec.where);
  if (!reply.ok())
    throw Error(container_spec.where, "Docker cannot create the container: " + reply.message());
  InputDigests(owner_, machine.spec.name).note_env_files(container_spec);
  const auto created = Json::parse(reply.body);
  for (const std::string warning : member(created, "/Warnings")) task.warn(warning);
  for (const auto& network : linked_networks) {
    engine_.require(
        "join the network " + network,
        {"POST", "/networks/" + percent_encoded(network) + "/connect", {{"Container", created.at("Id")}}});
  }
}

}  // namespace vprov::docker
