#include "ops/test/isolation.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "machines/observe.h"
#include "ops/destroy.h"
#include "ops/snapshot.h"
#include "ops/up.h"

namespace vprov::ops {

void require_success(const RunResult& result) {
  if (result.summary && !result.summary->succeeded()) throw StepsFailed{*result.summary};
}

// The project's id keeps it apart from the user's own.
std::string Isolation::free_name() const {
  const auto stem = "test-" + session_.store().id();
  std::set<std::string> taken;
  for (const auto& snapshot : list_snapshots(session_, {})) {
    if (!snapshot.name.starts_with(stem) || !taken.insert(snapshot.name).second) continue;
    const auto word = shell_quote(snapshot.name);
    session_.warn({"an earlier 'test --isolate' did not end, and may have left the cluster changed",
                   {},
                   fmt::format("To go back to before it, run: vprov snapshot restore {0}\n"
                               "  To keep the cluster as it is, run: vprov snapshot delete {0}",
                               word)});
  }
  auto name = stem;
  for (int number = 2; taken.contains(name); ++number) name = fmt::format("{}-{}", stem, number);
  return name;
}

Selectors Isolation::held(const Selectors& machines) const {
  const SnapshotCatalog catalog(session_.store());
  Selectors found;
  std::ranges::copy_if(machines, std::back_inserter(found), [&](const std::string& machine) {
    return session_.registry().exists(machine) &&
           std::ranges::any_of(catalog.of(machine),
                               [&](const Snapshot* snapshot) { return snapshot->name == name_; });
  });
  return found;
}

void Isolation::save() {
  auto& registry = session_.registry();
  for (const auto& machine : registry.existing())
    (registry.is_running(machine) ? running_ : stopped_).push_back(machine);
  auto all = running_;
  all.insert(all.end(), stopped_.begin(), stopped_.end());
  name_ = free_name();
  save_snapshot(session_, {all, name_});
}

// The first test too starts from a restore, since a cluster that has been through one is not the same.
void Isolation::begin_test() {
  require_success(restore());
  used_ = true;
}

void Isolation::end() {
  const auto restored = used_ ? restore() : RunResult{};
  if (!held(running_).empty() || !held(stopped_).empty()) delete_snapshot(session_, {}, name_);
  require_success(restored);
}

RunResult Isolation::restore() {
  // A test may have made machines, and a machine that it has destroyed took its part of the snapshot along.
  const auto existing = session_.registry().existing();
  Selectors strangers;
  std::ranges::set_difference(existing, held({existing.begin(), existing.end()}),
                              std::back_inserter(strangers));
  machines::observe(session_.cluster());
  if (!strangers.empty()) destroy_existing(session_, strangers);

  auto options = options_;
  options.machines = held(stopped_);
  if (!options.machines.empty()) restore_snapshot(session_, {options, name_, false});
  options.machines = held(running_);
  const bool whole = options.machines == running_;
  auto result = options.machines.empty() ? RunResult{} : restore_snapshot(session_, {options, name_, whole});
  used_ = false;
  if (whole) return result;
  options.machines = running_;
  return up(session_, options);
}

}  // namespace vprov::ops
