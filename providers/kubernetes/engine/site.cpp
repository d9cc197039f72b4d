#include "engine/site.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/objects.h"
#include "sdk/modules.h"

namespace vprov::kubernetes {
namespace {

// Those of every healthy start are most of a namespace's.
constexpr auto* unusual_events =
    "events?fieldSelector=reason!%3DScheduled,reason!%3DPulled,reason!%3DCreated,reason!%3DStarted,reason!%"
    "3DKilling";

}  // namespace

Site::Site(Context context, std::string project)
    : api_(std::move(context)),
      project_(std::move(project)),
      pods_(api_, api_.path("pods?" + project_selector(project_))),
      claims_(api_, api_.path(claim_resource + "?" + project_selector(project_))),
      volumes_(api_, api_.path(volume_resource + "?" + project_selector(project_))),
      events_(api_, api_.path(unusual_events)) {}

Json Site::address() const {
  const auto& context = api_.context();
  return {{"context", context.name},
          {"namespace", context.name_space},
          {"server", context.server},
          {"authority", api_.authority().empty() ? "" : hex_digest(trim(api_.authority()))}};
}

Json Site::watched_pod(const std::string& uid) {
  Json pod;
  if (uid.empty()) return pod;
  problems_of([&] {
    pods_.start({});
    pods_.wait({}, {}, [&](const Mirror::View& view) {
      if (view.objects.contains(uid)) pod = view.objects.at(uid);
      return true;
    });
  });
  return pod;
}

std::map<std::string, Json> Site::list(const std::string& resource, const std::stop_token& stop) {
  std::map<std::string, Json> objects;
  for (const auto& item : api_.list(api_.path(resource + "?" + project_selector(project_)), stop).items) {
    objects.emplace(name_of(item), item);
  }
  return objects;
}

Json Site::create(const std::string& resource, const Json& object, const std::stop_token& stop) {
  constexpr int most_attempts = 8;
  for (int attempts = 1;; ++attempts) {
    if (stop.stop_requested()) throw Cancelled();
    // It is not cancelled, or the object might appear after the clean-up.
    const auto reply = api_.send({"POST", api_.path(resource), object});
    if (reply.ok()) return reply.json();
    // A quota is asked before the name is. Creations that meet there may be refused for that alone, and it
    // learns of a deletion only a moment later.
    const bool may_pass = reply.status == 409 || reply.message().find("exceeded quota") != std::string::npos;
    if (auto earlier = may_pass ? api_.find(resource, name_of(object), stop) : Json(); !earlier.is_null()) {
      return earlier;
    }
    if (!may_pass || attempts == most_attempts) {
      Api::fail(fmt::format("create the {} {}", text_at(object, "/kind"), name_of(object)), reply);
    }
    pause_for(Seconds(0.1 * attempts), stop);
  }
}

std::string Site::remove(const std::string& resource, const std::string& name, const std::stop_token& stop,
                         const Json& options) {
  const auto reply = api_.send({"DELETE", api_.path(resource + "/" + name), options, stop});
  if (reply.status == 404) return {};
  if (!reply.ok()) Api::fail(fmt::format("delete {}/{}", resource, name), reply);
  return uid_of(reply.json());
}

void Site::remove_and_wait(const std::string& resource, const std::string& name, Seconds limit, Task& task,
                           const Json& options) {
  auto& mirror = resource == claim_resource ? claims_ : resource == volume_resource ? volumes_ : pods_;
  mirror.start(task.stop());
  const auto uid = remove(resource, name, task.stop(), options);
  const auto is_gone = [&](const Mirror::View& view) { return view.gone.contains(uid); };
  if (uid.empty() || mirror.wait(limit, task.stop(), is_gone) ||
      api_.find(resource, name, task.stop()).is_null()) {
    return;
  }
  throw Error(
      fmt::format("{}/{} is still there {:.0f} s after it was deleted", resource, name, limit.count()),
      fmt::format("See what holds it with `kubectl describe -n {} {}/{}`: its node may be down.",
                  api_.context().name_space, resource, name));
}

bool Site::lacks_storage(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (!lacks_storage_) {
    const auto classes = api_.list_if_allowed(storage_classes_path, stop);
    const auto volumes =
        classes && classes->empty() ? api_.list_if_allowed(api_.path(volume_resource), stop) : std::nullopt;
    lacks_storage_ = volumes && std::ranges::all_of(*volumes, [](const Json& volume) {
                       return is_made_by_vprov(volume) || !text_at(volume, "/spec/storageClassName").empty();
                     });
  }
  return *lacks_storage_;
}

std::string Site::agent_map(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (agent_map_.empty()) {
    const auto program = read_file(library_folder() / "providers/kubernetes-agent");
    agent_map_ = name_of(create("configmaps", agent_map_for(project_, program), stop));
  }
  return agent_map_;
}

void Site::forget_agent_map() {
  const std::scoped_lock lock(mutex_);
  agent_map_.clear();
}

std::string describe_site(const Json& address) {
  return fmt::format("the namespace '{}' at {}", text_at(address, "/namespace"), text_at(address, "/server"));
}

Site& Sites::open(const std::string& context, const std::string& name_space) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = sites_.find({context, name_space}); known != sites_.end()) return *known->second;
  auto loaded = load_context(kubeconfig_files(), context);
  if (!name_space.empty()) loaded.name_space = name_space;
  const std::pair in_full(loaded.name, loaded.name_space);
  if (!sites_.contains(in_full)) sites_.emplace(in_full, std::make_shared<Site>(std::move(loaded), project_));
  return *(sites_[{context, name_space}] = sites_.at(in_full));
}

Site& Sites::of(const MachineSpec& spec) {
  const auto& own = spec.settings_for("kubernetes");
  return open(own.text("context"), own.text("namespace"));
}

}  // namespace vprov::kubernetes
