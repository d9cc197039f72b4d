#include "engine/api/podman.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/formats/mac.h"
#include "base/formats/percent.h"
#include "engine/api/pending_creations.h"

namespace vprov::docker {
namespace {

// Podman drops the labels in a mount, by which vprov finds its volumes.
void create_labelled_volumes(Engine& engine, const Owner& owner, Json& mounts) {
  for (auto& mount : mounts) {
    const auto labels = member(mount, "/VolumeOptions/Labels");
    if (labels.is_null()) continue;
    if (text_at(mount, "/Source").empty()) mount["Source"] = random_hex(32);
    const auto name = text_at(mount, "/Source");
    if (!engine.inspect("/volumes/" + name).is_null()) continue;
    const auto reply = send_creation(
        engine, owner, {"POST", "/volumes/create", {{"Name", name}, {"Labels", labels}}}, "/volumes/" + name);
    if (!reply.ok()) throw Error(fmt::format("cannot create a volume: {}", reply.message()));
  }
}

// To Podman, a name without a value means the variable of its own process.
void unset_bare_variables(Json& body) {
  auto kept = Json::array();
  // A copy, since a new key may move the body's members.
  for (const std::string entry : Json(member(body, "/Env"))) {
    if (entry == "PATH") {
      // Podman's own default, which it has put into an image that it saved, and would not give again.
      kept.push_back("PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");
    } else {
      (entry.find('=') == std::string::npos ? body["UnsetEnv"] : kept).push_back(entry);
    }
  }
  body["Env"] = kept;
}

// Podman would copy into a tmpfs what it covers, which may be vprov's state.
void leave_tmpfs_empty(Json& tmpfs) {
  for (auto& options : tmpfs) {
    const std::string given = options;
    if (given.find("tmpcopyup") == std::string::npos)
      options = given + (given.empty() ? "" : ",") + "notmpcopyup";
  }
}

}  // namespace

void adapt_to_podman(Engine& engine, const Owner& owner, Json& body) {
  if (!engine.is_podman()) return;
  create_labelled_volumes(engine, owner, body["HostConfig"]["Mounts"]);
  unset_bare_variables(body);
  leave_tmpfs_empty(body["HostConfig"]["Tmpfs"]);
}

std::string steady_mac(const std::string& network, const std::string& address) {
  return mac_from_digits("02" + hex_digest(network + " " + address).substr(0, 10));  // Locally administered.
}

std::map<std::string, std::string> runs_on_podman(Engine& engine, const std::vector<std::string>& labels) {
  const auto path = "/libpod/containers/json?all=1&filters=" + percent_encoded(to_text({{"label", labels}}));
  std::map<std::string, std::string> runs;
  for (const auto& row : engine.require("ask Podman for its containers", {"GET", path})) {
    runs[text_at(row, "/Id")] =
        fmt::format("{}-{}", to_text(member(row, "/StartedAt")), to_text(member(row, "/Pid")));
  }
  return runs;
}

std::string local_name(const std::string& tag) {
  for (const std::string prefix : {"docker.io/library/", "localhost/"}) {
    if (tag.starts_with(prefix)) return tag.substr(prefix.size());
  }
  return tag;
}

}  // namespace vprov::docker
