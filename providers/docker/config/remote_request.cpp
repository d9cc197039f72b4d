#include "config/remote_request.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "config/volume_spec.h"

namespace vprov::docker {

std::string copy_name(const WorkstationMount& mount) {
  return hex_digest(mount.source + '\0' + mount.target).substr(0, 12);
}

// As Binds, since the engine makes their sources if they are missing.
void mount_copies(Json& body, const std::vector<WorkstationMount>& mounts, const std::string& volume,
                  const std::string& storage) {
  auto& host = body["HostConfig"];
  for (const auto* key : {"Mounts", "Binds"}) {
    if (host[key].is_null()) host[key] = Json::array();
  }
  for (const auto& mount : mounts) {
    std::erase_if(host["Mounts"].get_ref<Json::array_t&>(),
                  [&](const Json& other) { return other.at("Target") == mount.target; });
    std::erase_if(host["Binds"].get_ref<Json::array_t&>(), [&](const Json& bind) {
      return split(bind.get<std::string>(), ':').at(1) == mount.target;
    });
    auto copy = fs::path(storage) / copy_name(mount);
    if (fs::is_regular_file(mount.source)) copy /= fs::canonical(mount.source).filename();
    if ((copy.string() + mount.target).find(':') != std::string::npos) {
      throw Error(mount.where,
                  fmt::format("a remote engine cannot mount {} at {}, because of the colon", mount.source,
                              mount.target),
                  "Choose a name without one.");
    }
    host["Binds"].push_back(Volume{copy, mount.target, mount.read_only ? "ro" : ""}.str());
  }
  host["Mounts"].push_back({{"Type", "volume"},
                            {"Source", volume},
                            {"Target", copies_folder},
                            {"VolumeOptions", {{"NoCopy", true}}}});
}

bool has_copies_volume(const Json& listing) {
  const auto& mounts = member(listing, "/Mounts");
  return std::any_of(mounts.begin(), mounts.end(),
                     [](const Json& mount) { return text_at(mount, "/Destination") == copies_folder; });
}

}  // namespace vprov::docker
