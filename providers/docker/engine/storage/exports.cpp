#include "engine/storage/exports.h"

#include <fmt/core.h>

#include <regex>

#include "base/formats/percent.h"
#include "base/text.h"
#include "config/etc_edits.h"
#include "engine/api/pending_creations.h"
#include "engine/exec/guests.h"
#include "engine/storage/copier.h"
#include "sdk/guest/hand_over.h"

namespace vprov::docker {
namespace {

constexpr const char* exported_files = "files.tar";

// What a snapshot keeps beside its image, as "ID.ENDING". It travels as "copy.ENDING".
constexpr std::array endings_beside_image{".tar", ".etc", ".attributes"};

std::string packager_name(const Owner& owner, const Instance& machine) {
  return snapshot_repository(owner, machine) + "-package";
}

// With a tag, and as the engine's parameters.
std::string repo_and_tag(const std::string& image) {
  const auto colon = image.find(':', image.rfind('/') + 1);
  return fmt::format("repo={}&tag={}", percent_encoded(image.substr(0, colon)),
                     colon == std::string::npos ? "latest" : percent_encoded(image.substr(colon + 1)));
}

// No more than any image may say, in the shapes that vprov expects.
Json checked_defaults(const Json& given) {
  Json defaults;
  for (const std::string key : {"Cmd", "Entrypoint", "Env"}) {
    const auto& words = member(given, "/" + key);
    auto checked = words.is_null() ? std::vector<std::string>() : words.get<std::vector<std::string>>();
    // Some engines fill in a bare name from the host.
    if (key == "Env")
      std::erase_if(checked, [](const std::string& entry) { return entry.find('=') == std::string::npos; });
    defaults[key] = checked;
  }
  for (const std::string key : {"StopSignal", "User", "WorkingDir"})
    defaults[key] = text_at(given, "/" + key);
  for (const std::string key : {"Healthcheck", "Volumes"}) {
    const auto& object = member(given, "/" + key);
    defaults[key] = object.is_object() ? object : Json();
  }
  return defaults;
}

void check_etc_record(const fs::path& file) {
  constexpr std::uint64_t largest = 16 << 20;
  if (fs::file_size(file) > largest) throw Error("its record of /etc is too large");
  EtcRecord::parse(read_file(file));
}

}  // namespace

std::string ContainerExports::architecture_of(const std::string& image) {
  return text_at(engine_->inspect("/images/" + image + "/json"), "/Architecture");
}

void ContainerExports::import_files(const fs::path& archive, const std::string& image,
                                    const std::string& architecture, Task& task) {
  constexpr double slowest_bytes_a_second = 5e6;
  const auto reply = send_creation(
      *engine_, owner_,
      {.method = "POST",
       .path = fmt::format("/images/create?fromSrc=-&{}&platform={}", repo_and_tag(image),
                           percent_encoded("linux/" + architecture)),
       .stop = task.stop(),
       .upload = archive},
      "/images/" + image + "/json",
      usual_creation_timeout + Seconds(static_cast<double>(fs::file_size(archive)) / slowest_bytes_a_second));
  if (reply.ok() && !architecture_of(image).empty()) return;
  const auto last = Json::parse(split(trim(reply.body), '\n').back(), nullptr, false);
  throw Error("Docker cannot take the container's files: " +
              (reply.ok() ? text_at(last, "/errorDetail/message") : reply.message()));
}

Json ContainerExports::export_copy(const Instance& machine, const SavedDisks& saved, const fs::path& folder,
                                   Task& task) {
  const auto image = images_.get(snapshot_repository(owner_, machine) + ":" + saved.id);
  Copier(*engine_, owner_, machine, image.name, {}).download_files(folder / exported_files, task);
  for (const std::string ending : endings_beside_image) {
    const auto file = archive_folder(machine) / (saved.id + ending);
    if (fs::exists(file)) fs::create_hard_link(file, folder / ("copy" + ending));
  }
  auto notes = saved.notes;
  notes["architecture"] = architecture_of(image.name);
  return notes;
}

Json ContainerExports::import_copy(Instance& machine, const Json& notes, const fs::path& folder,
                                   const std::string& id, Task& task) {
  const auto volumes = notes.at("volumes").get<std::set<std::string>>();
  Json checked{{"defaults", checked_defaults(notes.at("defaults"))}, {"volumes", volumes}};
  const auto has = [&](const char* name) { return fs::exists(folder / name); };
  if (!has(exported_files) || (!volumes.empty() && !has("copy.tar")) ||
      has("copy.etc") != has("copy.attributes")) {
    throw Error("the file lacks a part of the container");
  }
  if (has("copy.etc")) check_etc_record(folder / "copy.etc");

  make_private_folder(archive_folder(machine));
  import_files(folder / exported_files, snapshot_repository(owner_, machine) + ":" + id,
               notes.at("architecture"), task);
  for (const std::string ending : endings_beside_image) {
    if (const auto file = folder / ("copy" + ending); fs::exists(file))
      fs::rename(file, archive_folder(machine) / (id + ending));
  }
  return checked;
}

void ContainerExports::check_image_name(const std::string& name) {
  static const std::regex form(R"(([\w.-]+(:\d+)?/)?[a-z0-9]+([._/-]+[a-z0-9]+)*(:\w[\w.-]*)?)");
  if (name.size() > 255 || !std::regex_match(name, form)) {
    throw Error(fmt::format("a container is packaged as an image, and '{}' is not a valid image name", name),
                "Give --output a name such as team/web:1. 'docker save' then writes it to a file.");
  }
  if (!architecture_of(name).empty()) {
    throw Error(fmt::format("Docker already has an image {}", name),
                "Remove it, or choose another name with --output.");
  }
}

// The container that resets the files has no labels and no variables, since the image would inherit them.
void ContainerExports::make_image(const Instance& machine, const std::string& name, const fs::path& folder,
                                  Task& task) {
  const auto container = Containers(*engine_, owner_).get(machine.spec.name);
  const auto flat = snapshot_repository(owner_, machine) + ":package";
  make_private_folder(archive_folder(machine));
  download_reply(*engine_, container.path() + "/export", folder / exported_files, "the container's files",
                 task);
  import_files(folder / exported_files, flat, architecture_of(container.origin.image_id), task);

  const auto path = "/containers/" + packager_name(owner_, machine);
  const Json body{{"Image", flat},
                  {"Entrypoint", Json::array({"/bin/sh"})},
                  {"OpenStdin", true},
                  {"HostConfig", {{"NetworkMode", "none"}}}};
  create_helper(*engine_, owner_, packager_name(owner_, machine), body, "reach the container's files");
  if (!engine_->stat(packager_name(owner_, machine), "/bin/sh").is_null()) {
    engine_->require("start a copy of the container", {"POST", path + "/start"});
    prepare_for_others(*exec_guest(engine_, packager_name(owner_, machine), {}), CloudInit::absent, task);
  }

  auto config = container.origin.defaults;
  if (config["Entrypoint"].is_null()) config["Entrypoint"] = Json::array();  // Null would inherit the shell.
  check_image_name(name);
  engine_->require(
      "make the image",
      {"POST", fmt::format("/commit?container={}&{}", packager_name(owner_, machine), repo_and_tag(name)),
       config});
}

void ContainerExports::clean_up(const Instance& machine) {
  if (!Copier::may_exist(machine)) return;
  Containers(*engine_, owner_)
      .erase("/containers/" + packager_name(owner_, machine) + "?force=1&v=1", "a temporary container");
}

}  // namespace vprov::docker
