#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/step.h"

namespace vprov::plan {

// Which steps a command is about. docs/commands.md has the table.
enum class Mode {
  boot,       // None.
  up,         // What is unfinished of a first provisioning.
  sync,       // What is new, failed or changed.
  provision,  // All.
};

// Which machines a command starts.
enum class Boots { none, targets, all_needed };

// What becomes of the cached stages of a new machine.
enum class Caching { use, refresh, off };

// What the user asked for, and the machines as they were found.
struct Request {
  Mode mode = Mode::up;
  std::set<std::string> targets;
  std::set<std::string> created;
  std::set<std::string> running;  // And set up.
  Boots boots = Boots::all_needed;
  std::set<std::string> with_after_triggers;  // Targets that have triggers to run once they are through.

  // For Mode::sync: the digests of the scripts at URLs that have answered, by download_key().
  std::map<std::string, std::string> downloads;

  std::string until;  // A stage. Those behind it are left for a later run.

  // These narrow Mode::provision.
  std::vector<std::string> provisioners;  // Names or types.
  std::string stage;
  bool force = false;  // Reopens `stage`.

  bool parallel = true;  // For leading steps.
  std::size_t jobs = 64;

  Caching caching = Caching::use;
  std::vector<std::string> cache_from;  // Repositories of OCI registries.

  bool is_narrowed() const { return !stage.empty() || !provisioners.empty(); }
  // Whether new machines get their cached stages as images.
  bool uses_cache() const { return caching != Caching::off && mode != Mode::boot && !is_narrowed(); }
  // Whether Mode::provision asks for the step. A `run: "never"` step has to be named.
  bool selects(const Step& step) const {
    const auto lists = [&](const std::string& word) { return std::ranges::count(provisioners, word) > 0; };
    if (!stage.empty() && step.stage != stage) return false;
    if (step.run == Step::Run::never) return lists(step.name);
    return provisioners.empty() || lists(step.name) || lists(step.type);
  }
  bool may_boot(const std::string& machine) const {
    return boots == Boots::all_needed || (boots == Boots::targets && targets.contains(machine));
  }
};

}  // namespace vprov::plan
