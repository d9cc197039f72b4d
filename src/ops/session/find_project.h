#pragma once

#include <optional>
#include <string>

#include "model/settings.h"
#include "state/global_id.h"
#include "state/store.h"

// Finding a project's files: its Vagrantfile, its state, and the Vagrantfiles of its boxes.
namespace vprov::ops {

struct FoundProject {
  Store store;
  std::optional<fs::path> vagrantfile;
};

// The project of the machine with the global id `word`; or that of the nearest Vagrantfile; or, if
// that is gone, the nearest one that has had machines.
FoundProject find_project(const std::string& word);

// The Vagrantfile of the stored box that `vm` names, unless the provider has no use for boxes.
std::optional<fs::path> box_vagrantfile(const fs::path& root, const Settings& vm,
                                        const std::string& provider);

}  // namespace vprov::ops
