#include "cache/upkeep.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/environment.h"
#include "base/formats/quantities.h"
#include "base/workers.h"
#include "cache/build/scratch.h"
#include "sdk/stage_images.h"

namespace vprov::cache {
namespace {

bool try_to_discard(const Entry& entry, const Services& services, Shrunk& shrunk) {
  bool gone = false;
  for (auto problem : problems_of([&] { gone = discard(entry, services); })) {
    problem.what = fmt::format("cannot remove a cached image of '{}': {}", entry.stage, problem.what);
    shrunk.problems.push_back(std::move(problem));
  }
  if (gone) shrunk.discarded.push_back(entry);
  return gone;
}

void try_to_destroy_scratch(const Entry& entry, const Services& services, Shrunk& shrunk) {
  for (auto problem : problems_of([&] { destroy_scratch(entry, services); })) {
    problem.what = fmt::format("cannot remove the scratch machine of '{}': {}", entry.stage, problem.what);
    shrunk.problems.push_back(std::move(problem));
  }
}

void warn_of(const std::vector<Problem>& problems, const Services& services) {
  for (const auto& problem : problems) EventTask(services.listener, {}, {}).warn(problem.str());
}

// On those that no command is building or using.
std::map<std::string, Lock> lock_idle(const std::vector<Entry>& entries) {
  std::map<std::string, Lock> locks;
  for (const auto& entry : entries) {
    if (auto lock = Lock::try_take(entry.image.id, Lock::Mode::exclusive)) {
      locks.emplace(entry.image.id, std::move(*lock));
    }
  }
  return locks;
}

// Drafts, the older of equal images, and what lies on those. `entries` has the latest first.
std::set<std::string> useless_among(const std::vector<Entry>& entries) {
  std::set<std::pair<std::string, std::string>> seen;
  std::set<std::string> useless;
  for (const auto& entry : entries) {
    if (!entry.whole || !seen.emplace(entry.key, entry.image.place).second) useless.insert(entry.image.id);
  }
  for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
    if (useless.contains(entry->parent)) useless.insert(entry->image.id);
  }
  return useless;
}

std::uint64_t total_size(const std::vector<Entry>& entries) {
  std::uint64_t total = 0;
  for (const auto& entry : entries) total += entry.size;
  return total;
}

}  // namespace

std::uint64_t size_bound() {
  const auto text = environment("VPROV_CACHE_SIZE").value_or("20G");
  if (const auto bytes = parse_size(text)) return *bytes;
  throw Error(fmt::format("VPROV_CACHE_SIZE cannot be '{}'", text), "Give a size such as 500M or 40G.");
}

std::map<std::string, std::vector<std::string>> read_users(const std::vector<Entry>& entries, Task& task) {
  std::map<std::string, std::string> parents;
  for (const auto& entry : entries) parents[entry.image.id] = entry.parent;
  std::map<std::string, std::vector<std::string>> users;
  for (const auto& project : Store::all_ids()) {
    MachineStates machines;
    for (const auto& problem : problems_of([&] { machines = Store::by_id(project).machines(); })) {
      task.warn("cannot tell which cached images a project uses: " + problem.str());
    }
    for (const auto& [name, machine] : machines) {
      if (!machine.exists() || !machine.instance.image) continue;
      for (auto id = machine.instance.image->id; parents.contains(id); id = parents.at(id)) {
        users[id].push_back(name);
      }
    }
  }
  return users;
}

bool discard(Entry entry, const Services& services) {
  const bool was_whole = entry.whole;
  if (!entry.provider.empty()) {
    destroy_scratch(entry, services);
    const auto provider =
        services.load_provider(entry.provider, scratch_store(entry).owner_for(entry.provider));
    EventTask task(services.listener, {}, {});
    entry.withdraw();
    bool gone = false;
    const auto problems = problems_of([&] { gone = provider->stage_images()->remove(entry.image, task); });
    if (!gone && was_whole) entry.reinstate();  // If a part has gone, StageImages::has tells.
    if (!problems.empty()) throw Error(problems);
    if (!gone) return false;
  }
  fs::remove_all(entry.folder());
  return true;
}

Shrunk shrink_to(std::uint64_t bytes, const Services& services) {
  // First the locks, so that no command can make a machine or a layer that is then overlooked.
  auto unneeded = lock_idle(read_entries());
  auto entries = read_entries();
  const auto useless = useless_among(entries);
  Shrunk shrunk;
  for (const auto& entry : entries) {
    if (entry.whole && unneeded.contains(entry.image.id)) try_to_destroy_scratch(entry, services, shrunk);
  }
  EventTask task(services.listener, {}, services.stop);
  for (const auto& [id, machines] : read_users(entries, task)) unneeded.erase(id);
  std::ranges::sort(entries, {}, [&](const Entry& entry) {
    return std::pair(!useless.contains(entry.image.id), entry.used);
  });

  while (!services.stop.stop_requested()) {
    const bool too_large = bytes == 0 || total_size(entries) > bytes;
    const auto next = std::ranges::find_if(entries, [&](const Entry& entry) {
      const auto& id = entry.image.id;
      return unneeded.contains(id) && (too_large || useless.contains(id)) &&
             std::ranges::count(entries, id, &Entry::parent) == 0;
    });
    if (next == entries.end()) break;
    const auto lock = unneeded.extract(next->image.id);
    if (try_to_discard(*next, services, shrunk)) entries.erase(next);
  }
  shrunk.kept = entries.size() - std::min(entries.size(), shrunk.problems.size());
  return shrunk;
}

void keep_within_bound(const Services& services) {
  const auto entries = read_entries();
  if (total_size(entries) <= size_bound() && useless_among(entries).empty()) return;
  warn_of(shrink_to(size_bound(), services).problems, services);
}

void discard_leftovers(const Services& services) {
  const auto locks = lock_idle(read_unfinished());
  if (locks.empty()) return;
  Shrunk shrunk;
  // Read again, since one may have been finished before it was locked.
  for (const auto& entry : read_unfinished()) {
    if (!locks.contains(entry.image.id)) continue;
    entry.whole ? try_to_destroy_scratch(entry, services, shrunk)
                : void(try_to_discard(entry, services, shrunk));
  }
  warn_of(shrunk.problems, services);
}

}  // namespace vprov::cache
