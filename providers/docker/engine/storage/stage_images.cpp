#include "engine/storage/stage_images.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/formats/percent.h"
#include "base/workers.h"
#include "config/env_file.h"
#include "config/names.h"
#include "config/scratch.h"
#include "engine/exec/guests.h"
#include "engine/storage/attributes.h"
#include "sdk/container/systemd.h"
#include "sdk/guest/identity.h"
#include "sdk/ssh/ssh.h"

namespace vprov::docker {
namespace {

// An image's notes have its "name", the "defaults" of its base, the paths of its "volumes", and the
// "identity" that its containers need. A base has only the first two.

constexpr const char* dpkg_settings = "/etc/dpkg/dpkg.cfg.d/vprov-scratch";

std::string cache_name(const StageImage& image) {
  return "vprov-cache:" + image.id;
}

Extras extras_in(const fs::path& folder) {
  return Extras(folder / "container");
}

fs::path volumes_in(const fs::path& folder) {
  return folder / "volumes.tar";
}

void copy_beside_image(const fs::path& from, const fs::path& to) {
  for (const auto& file : {extras_in(from).etc, extras_in(from).attributes, volumes_in(from)}) {
    if (fs::exists(file)) fs::copy_file(file, to / file.filename());
  }
}

// Holds the name that the image has for a registry, for as long as it may have it.
fs::path travel_note(const StageImage& image) {
  return fs::path(image.folder) / "travelling";
}

}  // namespace

Json CachedContainers::felt_settings(const MachineSpec& scratch) const {
  const auto container_spec = read_container_spec(scratch, owner_.root);
  // Unordered, so that the order of the file's lines does not count.
  return Json::array({nlohmann::json(container_spec.body), container_spec.has_ssh, container_spec.user,
                      container_spec.remains_running, read_env_files(container_spec, owner_.root)});
}

std::optional<SetUpLayer> CachedContainers::set_up_layer(const MachineSpec& scratch) const {
  if (!read_container_spec(scratch, owner_.root).systemd) return std::nullopt;
  return SetUpLayer{"systemd", without_systemd(scratch), container::install_server_script()};
}

std::optional<ImageBase> CachedContainers::find_base(const Instance& machine) {
  const auto source = read_container_spec(machine.spec, owner_.root).source;
  return source.image.empty() ? std::nullopt : base_named(source.image);
}

ImageBase CachedContainers::obtain_base(const Instance& machine, Task& task) {
  return base_named(images_.obtain(read_container_spec(machine.spec, owner_.root).source, task).id).value();
}

// An image's own id depends on the kind of store, and that of a build on its project.
std::optional<ImageBase> CachedContainers::base_named(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (bases_.contains(name)) return bases_.at(name);
  const auto details = details_of(name);
  if (details.is_null()) return std::nullopt;
  const auto image = images_.get(text_at(details, "/Id"));
  return bases_[name] = {
             hex_digest(to_text(Json::array({member(details, "/RootFS/Layers"), image.defaults}))),
             text_at(details, "/Architecture") + text_at(details, "/Variant"),
             {.place = place_(), .notes = {{"name", image.id}, {"defaults", image.defaults}}}};
}

void CachedContainers::create(Instance& machine, const ContainerSpec& container_spec, Task& task) {
  const auto& source = machine.image.value();
  const auto image = images_.get(source.notes.at("name"));
  const auto extras = extras_in(source.folder);
  Volumes volumes;
  for (const std::string path : member(source.notes, "/volumes")) {
    volumes.emplace(path, fmt::format("{}-cache-{}", snapshot_repository(owner_, machine), volumes.size()));
  }
  if (!volumes.empty()) {
    Copier copier(*engine_, owner_, machine, image.name, volumes);
    copier.upload_volumes(volumes_in(source.folder), task);
    // It works beside the archive, which other machines are reading.
    const auto own = machine.folder / "attributes";
    fs::copy_file(extras.attributes, own, fs::copy_options::overwrite_existing);
    restore_volume_attributes(copier, own, task);
    fs::remove(own);
    Copier::remove_all(*engine_, owner_, machine);
  }
  if (source.notes.contains("identity")) machine.notes[identity_note] = source.notes.at("identity");
  fs::remove_all(Extras::folder(machine));
  factory_.restore(machine, container_spec, image, source.notes.at("defaults"), volumes,
                   source.id.empty() ? extras_in(machine.folder) : extras, task);
}

std::uint64_t CachedContainers::save(Instance& scratch, StageImage& image, Task& task) {
  auto guest = exec_guest(engine_, containers_.get(scratch.spec.name).id, {});
  guest->require("clean up", fmt::format("[ ! -e {0} ] || rm {0}", dpkg_settings), As::root, {}, task.stop());
  const auto login_key = fs::exists(ssh::private_key_file(scratch)) ? ssh::public_key(scratch) : "";
  const auto identity = forget_identity(*guest, HostKeys::stay, login_key, task);
  guest.reset();
  provider_.halt(scratch, Halt::graceful, task);

  const auto container = factory_.finish(scratch, task);
  const auto volumes = containers_.anonymous_volumes(container);
  images_.commit_as(cache_name(image), container.id, task);
  Copier copier(*engine_, owner_, scratch, cache_name(image), volumes, &container);
  if (!volumes.empty()) copier.download_volumes(volumes_in(image.folder), task);
  copier.download_extras(extras_in(image.folder), task);

  image.notes = {{"name", cache_name(image)},
                 {"defaults", container.origin.defaults},
                 {"volumes", Json::array()},
                 {"identity", identity}};
  for (const auto& [path, name] : volumes) image.notes["volumes"].push_back(path);
  return size_above(image, scratch.image.value());
}

std::uint64_t CachedContainers::size_above(const StageImage& image, const StageImage& below) {
  const auto size_of = [&](const StageImage& it) {
    return details_of(it.notes.at("name")).value("Size", std::uint64_t{0});
  };
  const auto size = size_of(image);
  return size - std::min(size, size_of(below));
}

bool CachedContainers::has(const StageImage& image) {
  return image.place == place_() && !details_of(cache_name(image)).is_null();
}

bool CachedContainers::remove(const StageImage& image, Task& /*task*/) {
  if (image.place != place_()) {
    throw Error("it is on the Docker engine at " + image.place,
                fmt::format("Run the command with DOCKER_HOST={}.", image.place));
  }
  drop_travel_name(image);
  const auto parent_id = text_at(details_of(cache_name(image)), "/Parent");
  const auto reply = engine_->send({"DELETE", "/images/" + cache_name(image) + "?noprune=1"});
  if (reply.status == 409) return false;
  if (!reply.ok() && reply.status != 404) throw Error(reply.message());

  // A project's own build stays below this image when the project lets go of it.
  const auto parent = parent_id.empty() ? Json() : details_of(parent_id);
  const auto& labels = member(parent, "/Config/Labels");
  if (member(parent, "/RepoTags").empty() && labels.contains(label::project) &&
      !labels.contains(label::origin)) {
    engine_->send({"DELETE", "/images/" + parent_id});
  }
  return true;
}

void CachedContainers::tag(const std::string& image, const std::string& name) {
  const auto colon = name.rfind(':');
  engine_->require("name the image " + name,
                   {"POST", fmt::format("/images/{}/tag?repo={}&tag={}", image,
                                        percent_encoded(name.substr(0, colon)), name.substr(colon + 1))});
}

void CachedContainers::drop_travel_name(const StageImage& image) {
  if (!fs::exists(travel_note(image))) return;
  engine_->send({"DELETE", "/images/" + read_file(travel_note(image)) + "?noprune=1"});
  fs::remove(travel_note(image));
}

// The engine sends the layers, so that the registry holds those of the base only once.
void CachedContainers::send(const StageImage& image, Parcel& parcel, Task& task) {
  const auto name = parcel.repository + ":" + parcel.tag;
  drop_travel_name(image);
  write_atomically(travel_note(image), name);
  tag(cache_name(image), name);
  const auto problems = problems_of([&] { images_.push(name, task); });
  drop_travel_name(image);
  if (!problems.empty()) throw Error(problems);
  copy_beside_image(image.folder, parcel.folder);
  parcel.notes = {{"volumes", image.notes.at("volumes")}, {"identity", image.notes.at("identity")}};
}

std::uint64_t CachedContainers::receive(const Instance& scratch, const Parcel& parcel, StageImage& image,
                                        Task& task) {
  const auto name = parcel.repository + ":" + parcel.tag;
  write_atomically(travel_note(image), name);
  tag(images_.obtain({.image = name, .pull = true}, task).id, cache_name(image));
  drop_travel_name(image);

  const auto& below = scratch.image.value();
  const auto layers_of = [&](const std::string& it) -> Json {
    return member(details_of(it), "/RootFS/Layers");
  };
  const auto layers = layers_of(cache_name(image));
  const auto lower = layers_of(below.notes.at("name"));
  if (std::mismatch(lower.begin(), lower.end(), layers.begin(), layers.end()).first != lower.end()) {
    throw Error("it was not built on this base");
  }
  copy_beside_image(parcel.folder, image.folder);
  image.notes = {{"name", cache_name(image)},
                 {"defaults", below.notes.at("defaults")},
                 {"volumes", parcel.notes.at("volumes").get<std::set<std::string>>()},
                 {"identity", parcel.notes.at("identity").get<Identity>()}};
  return size_above(image, below);
}

void skip_flushes(Guest& scratch, Task& task) {
  // It fails in an image without dpkg.
  scratch.capture(fmt::format("echo force-unsafe-io >{}", dpkg_settings), As::root, {}, task.stop());
}

}  // namespace vprov::docker
