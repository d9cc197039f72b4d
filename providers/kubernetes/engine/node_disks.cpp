#include "engine/node_disks.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/json_pointer.h"
#include "base/workers.h"
#include "config/node_volumes.h"
#include "config/objects.h"
#include "config/pod_status.h"

namespace vprov::kubernetes {
namespace {

constexpr Seconds longest_wipe(300);

// Without requests it fits even a full node, but a quota may demand them.
Json start_wiper(Site& site, const Json& volume, Task& task) {
  const auto agent_map = site.agent_map(task.stop());
  const auto wiper = wiper_for(volume, agent_map, false);
  site.remove_and_wait("pods", name_of(wiper), Seconds(90), task);  // That of a vprov that was killed.
  try {
    return site.create("pods", wiper, task.stop());
  } catch (const Forbidden&) {
    return site.create("pods", wiper_for(volume, agent_map, true), task.stop());
  }
}

// Returns why it has failed, or nothing.
std::string run_wiper(Site& site, const Json& volume, Task& task) {
  site.pods().start(task.stop());
  auto pod = start_wiper(site, volume, task);
  const auto name = name_of(pod);
  const auto uid = uid_of(pod);
  const bool has_ended = site.pods().wait(longest_wipe, task.stop(), [&](const Mirror::View& view) {
    view.refresh(uid, pod);
    const auto status = status_of(pod);
    return !status.is_on_its_way() && status.state != PodStatus::State::running;
  });
  site.remove_and_wait("pods", name, Seconds(90), task, {{"gracePeriodSeconds", 0}});
  if (member(pod, "/status/containerStatuses/0/state/terminated/exitCode") == 0) return {};
  return has_ended ? status_of(pod).reason : fmt::format("it takes over {:.0f} s", longest_wipe.count());
}

// Its kubelet has stopped reporting, and would not start a pod.
bool is_silent(const Json& node) {
  const auto& conditions = member(node, "/status/conditions");
  return std::any_of(conditions.begin(), conditions.end(), [](const Json& condition) {
    return member(condition, "/type") == "Ready" && member(condition, "/status") == "Unknown";
  });
}

void remove_node_disk(Site& site, const Json& volume, Task& task) {
  const auto node = node_of_volume(volume);
  const auto found = node.empty() ? Json() : site.api().find("nodes", node, task.stop());
  if (!node.empty() && found.is_null()) {
    task.warn(
        fmt::format("the node {} has left the cluster, so {} stays on it", node, folder_of_volume(volume)));
  } else if (!node.empty()) {
    if (const auto failure = is_silent(found) ? "it does not answer" : run_wiper(site, volume, task);
        !failure.empty()) {
      throw Error(
          fmt::format("cannot remove {} from the node {}: {}", folder_of_volume(volume), node, failure),
          fmt::format("Run `vprov destroy` again. Or remove that folder yourself, and run `kubectl "
                      "delete pv {}`.",
                      name_of(volume)));
    }
  }
  site.remove_and_wait(volume_resource, name_of(volume), Seconds(90), task);
}

}  // namespace

bool provide_node_disk(Site& site, const Json& claim, const std::stop_token& stop) {
  if (!member(claim, "/spec/storageClassName").is_null() || !site.lacks_storage(stop)) return false;
  try {
    site.create(volume_resource, node_volume_for(claim), stop);
    return true;
  } catch (const Forbidden&) {
    return false;  // The wait for the pod says what is needed.
  }
}

void tie_node_disk(Site& site, const Json& claim, const Json& pod, const std::stop_token& stop) {
  auto& api = site.api();
  const auto node = api.require("read its node",
                                {.path = api.path("nodes/" + text_at(pod, "/spec/nodeName")), .stop = stop});
  const auto volume = api.path(volume_resource + "/" + node_volume_name(uid_of(claim)));
  api.require("tie its volume to its node", {"PATCH", volume, tie_for(pod, node), stop});
}

void remove_node_disks(Site& site, const std::function<bool(const std::string&)>& is_unneeded, Task& task) {
  std::map<std::string, Json> volumes;
  try {
    volumes = site.list(volume_resource, task.stop());
  } catch (const Forbidden&) {
    return;  // Such a user has made none.
  }
  std::vector<std::string> unneeded;
  for (const auto& [name, volume] : volumes) {
    const auto& claim = member(volume, "/spec/claimRef");
    if (name == node_volume_name(text_at(claim, "/uid")) &&
        text_at(claim, "/namespace") == site.api().context().name_space &&
        is_unneeded(text_at(claim, "/name"))) {
      unneeded.push_back(name);
    }
  }
  for_each_machine(unneeded,
                   [&](const std::string& name) { remove_node_disk(site, volumes.at(name), task); });
}

}  // namespace vprov::kubernetes
