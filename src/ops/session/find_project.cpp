#include "ops/session/find_project.h"

#include "base/environment.h"
#include "box/box.h"
#include "sdk/modules.h"
#include "vagrantfile/vagrantfile.h"

namespace vprov::ops {
namespace {

std::optional<Store> store_with_machine(const std::string& word) {
  if (word.size() != global_id_digits || word.find_first_not_of("0123456789abcdef") != std::string::npos) {
    return std::nullopt;
  }
  for (const auto& id : Store::all_ids()) {
    auto store = Store::by_id(id);
    for (const auto& [name, machine] : store.machines()) {
      if (global_id(id, name) == word) return store;
    }
  }
  return std::nullopt;
}

// The nearest folder from `start` upwards, and below `limit`, that holds a project's id.
std::optional<Store> store_without_file(const fs::path& start, const fs::path& limit) {
  for (auto folder = start; folder.has_relative_path() && folder != limit; folder = folder.parent_path()) {
    if (const Dotfolder own(folder / ".vagrant"); fs::exists(own.id_file())) return Store(folder, own);
  }
  return std::nullopt;
}

}  // namespace

FoundProject find_project(const std::string& word) {
  const auto file_name = environment("VAGRANT_VAGRANTFILE");
  if (auto store = store_with_machine(word)) {
    const auto file = store->root() / file_name.value_or("Vagrantfile");
    return {std::move(*store), fs::exists(file) ? std::optional(file) : std::nullopt};
  }
  const auto file = ruby::find_vagrantfile();
  const auto start = fs::canonical(environment("VAGRANT_CWD").value_or("."));
  if (!file_name) {
    if (auto store = store_without_file(start, file ? file->parent_path() : "")) return {std::move(*store)};
  }
  const auto root = file ? file->parent_path() : start;
  return {{root, Dotfolder::of_project(root)}, file};
}

std::optional<fs::path> box_vagrantfile(const fs::path& root, const Settings& vm,
                                        const std::string& provider) {
  auto file = box::vagrantfile_of(vm, root);
  try {
    if (file && !load_provider(provider, {.root = root})->traits({.vm = vm}).needs_box) file.reset();
  } catch (const Error&) {
    // A provider that is not installed is reported where it is needed.
  }
  return file;
}

}  // namespace vprov::ops
