#include "ops/cache/manage.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "box/store/workspace.h"
#include "cache/sharing.h"
#include "ops/cache/predict.h"
#include "ops/inspect/validate.h"

namespace vprov::ops {
namespace {

// The ids of the images that the file's machines would get, or else have.
std::set<std::string> top_images_of(Session& session) {
  const auto& project = validate(session);
  plan::Request request{.mode = plan::Mode::sync, .created = session.registry().existing()};
  for (const auto& machine : project.machines) request.targets.insert(machine.spec.name);
  run::Plan plan(project, request, session.cluster());
  std::vector<plan::MachineIndex> machines(project.machines.size());
  std::iota(machines.begin(), machines.end(), 0);

  std::set<std::string> ids;
  for (const auto& lookup : look_up_in_cache(session, plan, machines)) {
    const auto* existing = session.registry().find(plan.step_order.name(lookup.machine));
    if (lookup.hit) {
      ids.insert(lookup.hit->image.id);
    } else if (lookup.key.empty() && !lookup.follows_miss && existing != nullptr &&
               existing->instance.image) {
      ids.insert(existing->instance.image->id);
    }
  }
  return ids;
}

}  // namespace

std::vector<CachedImage> list_cache(Listener& listener) {
  auto entries = cache::read_entries();
  std::ranges::stable_sort(entries, std::greater<>(), &cache::Entry::used);
  EventTask task(listener, {}, {});
  auto users = cache::read_users(entries, task);
  std::vector<CachedImage> images;
  images.reserve(entries.size());
  for (const auto& entry : entries) images.push_back({entry, users[entry.image.id]});
  return images;
}

cache::Shrunk prune_cache(Listener& listener, const std::stop_token& stop) {
  const box::Workspace sweeping;  // Making one removes what a killed push or pull has left.
  return cache::shrink_to(0, real_services(listener, stop));
}

std::size_t push_cache(Session& session, const std::string& repository) {
  cache::check_repository(repository);
  const auto tops = top_images_of(session);
  session.listen_for_interrupts();
  auto task = session.cluster().task();
  const auto entries = cache::read_entries();
  const auto entry_of = [&](const std::string& id) {
    const auto found =
        std::ranges::find(entries, id, [](const cache::Entry& entry) { return entry.image.id; });
    return found == entries.end() ? nullptr : &*found;
  };

  std::set<std::string> pushed;
  for (const auto& top : tops) {
    for (const auto* entry = entry_of(top); entry != nullptr && pushed.insert(entry->image.id).second;
         entry = entry_of(entry->parent)) {
      const auto held = cache::Lock::wait_for(entry->image.id, cache::Lock::Mode::shared, {}, task);
      task.say(fmt::format("pushing '{}' to {}", entry->stage, repository));
      cache::push(*entry, entry_of(entry->parent), repository,
                  *session.cluster().provider(entry->provider).stage_images(), task);
    }
  }
  if (pushed.empty()) {
    throw Error("the cache has no image for this project's stages as they are now",
                "Give a stage cache: true, and build it with 'vprov up --refresh-cache'.");
  }
  return pushed.size();
}

}  // namespace vprov::ops
