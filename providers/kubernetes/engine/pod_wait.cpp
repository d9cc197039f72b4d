#include "engine/pod_wait.h"

#include <fmt/core.h>

#include "base/formats/json_pointer.h"
#include "base/workers.h"

namespace vprov::kubernetes {
namespace {

// A provisioner tries again, and Kubernetes looks for a fitting volume every 15 s.
constexpr Seconds longest_disk_trouble(20);
constexpr auto* disk_hint =
    "Set `storage_class` to one of `kubectl get storageclass`. Without a provisioner, each machine needs a "
    "PersistentVolume of at least its `storage`.";

// What only the events tell of a pod that is slow to start, and of its claim.
class EventReader {
 public:
  EventReader(Site& site, std::string pod_uid, std::string claim_uid, Task& task)
      : site_(site), pod_uid_(std::move(pod_uid)), claim_uid_(std::move(claim_uid)), task_(task) {}

  void read() {
    std::vector<Json> events;
    const auto collect = [&](const Mirror::View& view) {
      for (const auto& [uid, event] : view.objects) {
        const auto& about = member(event, "/involvedObject/uid");
        if ((about == pod_uid_ || about == claim_uid_) && seen_.insert(uid).second) events.push_back(event);
      }
      return true;
    };
    // Without the right to read them, the pod's own status must do.
    if (is_allowed_) {
      is_allowed_ = problems_of([&] {
                      site_.events().start(task_.stop());
                      site_.events().wait({}, task_.stop(), collect);
                    }).empty();
    }
    for (const auto& event : events) take(event);
  }

  const std::string& last_warning() const { return last_warning_; }
  const std::string& awaited() const { return awaited_; }
  const std::string& disk_trouble() const { return disk_trouble_; }

 private:
  void take(const Json& event) {
    const auto reason = text_at(event, "/reason");
    const auto text = reason + ": " + text_at(event, "/message");
    if (reason == "Pulling") task_.say(text_at(event, "/message"));
    if (reason == "ExternalProvisioning") awaited_ = text;
    // The pod's status has the first, and machines find each other without DNS.
    if (reason == "FailedScheduling" || reason == "MissingClusterDNS") return;
    if (member(event, "/type") != "Warning" && reason != "FailedBinding") return;
    if (member(event, "/involvedObject/uid") == claim_uid_) disk_trouble_ = text;
    if (std::exchange(last_warning_, text) != text) task_.warn(text);
  }

  Site& site_;
  std::string pod_uid_;
  std::string claim_uid_;
  Task& task_;
  bool is_allowed_ = true;
  std::set<std::string> seen_;
  std::string last_warning_;
  std::string awaited_;  // A provisioner that is not installed looks like one that is slow.
  std::string disk_trouble_;
};

void refuse_hopeless(const PodStatus& status, const PodSettings& settings) {
  if (status.state == PodStatus::State::no_image) {
    throw Error(settings.image_where, fmt::format("its image cannot be pulled: {}", status.reason),
                "Check its name, and that the nodes may pull it.");
  }
  if (status.state == PodStatus::State::unschedulable && !settings.wait_for_nodes) {
    const bool is_tied = status.reason.find("PersistentVolume's node affinity") != std::string::npos ||
                         status.reason.find("volume node affinity") != std::string::npos;
    throw Error(fmt::format("its pod cannot be scheduled: {}", status.reason),
                is_tied
                    ? "Not every node can mount its disk. Make room on one that can, or give up its files "
                      "with `vprov destroy --no-sync`."
                    : "Check `cpus`, `memory` and `node_selector`. If the cluster adds nodes by itself, set "
                      "`wait_for_nodes = true`.");
  }
}

}  // namespace

Json await_pod(Site& site, const Json& pod, const std::string& claim_uid, const PodSettings& settings,
               Task& task) {
  using Clock = std::chrono::steady_clock;
  const auto uid = uid_of(pod);
  EventReader events(site, uid, claim_uid, task);
  auto latest = pod;
  auto status = status_of(pod);
  const auto has_news = [&](const Mirror::View& view) {
    view.refresh(uid, latest);
    return status_of(latest).state != status.state;
  };
  bool has_named_the_wait = false;
  const auto began = Clock::now();
  for (auto disk_was_well = began;;) {
    refuse_hopeless(status, settings);
    if (!status.is_on_its_way() && status.state != PodStatus::State::unschedulable) return latest;
    // The time is for looking at the events, which are in memory too.
    const bool changed = site.pods().wait(Seconds(1), task.stop(), has_news);
    status = status_of(latest);
    if (changed) {
      if (status.state == PodStatus::State::unschedulable && settings.wait_for_nodes)
        task.warn(status.reason);
      continue;
    }
    events.read();
    const auto& trouble =
        status.reason.find(no_volume_yet) != std::string::npos ? status.reason : events.disk_trouble();
    // A pod that has a node, or waits for one, is past an earlier complaint of its claim.
    if (trouble.empty() || !text_at(latest, "/spec/nodeName").empty() ||
        status.state == PodStatus::State::unschedulable) {
      disk_was_well = Clock::now();
    }
    if (Clock::now() - disk_was_well > longest_disk_trouble ||
        (status.state == PodStatus::State::awaits_disk && trouble.ends_with("not found"))) {
      throw Error(fmt::format("its pod cannot be scheduled, as its disk has no volume: {}", trouble),
                  disk_hint);
    }
    if (Clock::now() - began > longest_disk_trouble && text_at(latest, "/spec/nodeName").empty() &&
        !events.awaited().empty() && !std::exchange(has_named_the_wait, true)) {
      task.warn(events.awaited());
    }
    if (Clock::now() - began > Seconds(settings.boot_timeout)) {
      const auto& why = events.last_warning().empty() ? status.reason : events.last_warning();
      throw Error(
          fmt::format("its pod is still pending after {} s{}{}", settings.boot_timeout,
                      why.empty() ? "" : ": ", why),
          status.state == PodStatus::State::awaits_disk ? disk_hint : "Raise `config.vm.boot_timeout`.");
    }
  }
}

}  // namespace vprov::kubernetes
