#include "state/store.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>
#include <set>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "state/document.h"
#include "state/secret_list.h"
#include "state/snapshot_catalog.h"

namespace vprov {
namespace {

// Where a project was when it last changed anything.
struct Home {
  std::string root;
  std::string dotfolder;
  bool operator==(const Home&) const = default;
};

std::optional<Home> read_home(const std::string& id) {
  std::optional<Home> home;
  read_document(state_home() / id / "project.json", [&](const Json& json) {
    home = Home{json.at("root"), json.at("dotfolder")};
  });
  return home;
}

// A moved project leaves no id behind; a copied one does.
void refuse_copy(const Dotfolder& dotfolder, const std::string& id) {
  const auto home = read_home(id);
  std::error_code gone;
  if (!home || fs::equivalent(home->dotfolder, dotfolder.path(), gone) ||
      Dotfolder(home->dotfolder).id() != id) {
    return;
  }
  throw Error(fmt::format("this folder is a copy of {}, and the machines belong to that one", home->root),
              fmt::format("To start afresh here, run: rm {}", shell_quote(dotfolder.id_file().string())));
}

// 0.2.0 and 0.3.0 stored these among the settings of config.vm.
void upgrade_etc_hosts(MachineSpec& spec) {
  for (const auto& [name, list] :
       {std::pair{"aliases", &spec.etc_hosts.aliases}, {"extra_hosts", &spec.etc_hosts.extra_lines}}) {
    const auto old = std::ranges::find(spec.vm.values, name, &Setting::name);
    if (old == spec.vm.values.end()) continue;
    *list = old->texts();
    spec.vm.values.erase(old);
  }
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  if (!fs::exists(folder)) return {};
  return {fs::directory_iterator(folder), fs::directory_iterator()};
}

}  // namespace

Store::Store(fs::path root, Dotfolder dotfolder, std::string id)
    : root_(std::move(root)), dotfolder_(std::move(dotfolder)), id_(std::move(id)) {
  open_histories();
}

Store::Store(fs::path root, Dotfolder dotfolder) : Store(std::move(root), std::move(dotfolder), {}) {
  id_ = dotfolder_.id().value_or("");
  if (!id_.empty()) refuse_copy(dotfolder_, id_);
  open_histories();
}

std::vector<std::string> Store::all_ids() {
  std::set<std::string> ids;
  for (const auto& entry : entries_of(state_home())) {
    if (fs::exists(entry / "project.json")) ids.insert(entry.filename());
  }
  return {ids.begin(), ids.end()};
}

Store Store::by_id(const std::string& id) {
  const auto home = read_home(id).value();
  return {home.root, Dotfolder(home.dotfolder), id};
}

Store Store::apart(const fs::path& folder, std::string id, fs::path root) {
  Store store(std::move(root), Dotfolder(folder / "dotfolder"), std::move(id));
  store.apart_ = folder;
  store.open_histories();
  return store;
}

fs::path Store::folder() const {
  if (!apart_.empty()) return apart_;
  return state_home() / (id_.empty() ? "none" : id_);
}

Owner Store::owner_for(const std::string& provider) const {
  return {id_, root_, folder() / "providers" / file_name_for(provider)};
}

void Store::lock(const std::string& command) {
  if (lock_) return;
  if (id_.empty()) id_ = dotfolder_.ensure_id();
  lock_.emplace(folder(), command);
  open_histories();
  if (const Home here{root_, dotfolder_.path()}; read_home(id_) != here) {
    write_document(folder() / "project.json", {{"root", here.root}, {"dotfolder", here.dotfolder}});
  }
}

MachineStates Store::machines() const {
  MachineStates machines;
  for (const auto& entry : entries_of(folder() / "machines")) {
    read_document(entry / "machine.json", [&](const Json& json) {
      auto machine = json.get<MachineState>();
      machine.instance.folder = entry;
      upgrade_etc_hosts(machine.instance.spec);
      machines.emplace(json.at("instance").at("spec").at("name"), std::move(machine));
    });
  }
  return machines;
}

bool Store::has_machines() const {
  std::error_code missing;
  return !fs::is_empty(folder() / "machines", missing) && !missing;
}

MachineState Store::new_machine(const MachineSpec& spec) const {
  return {.instance = {.spec = spec, .folder = machine_folder(spec.name)}};
}

void Store::save(const MachineState& machine) const {
  write_document(machine_folder(machine.name()) / "machine.json", machine);
}

void Store::erase_files(const std::string& machine) const {
  for (const auto& entry : entries_of(machine_folder(machine))) {
    if (entry.filename() != "machine.json") fs::remove_all(entry);
  }
}

void Store::erase_machine(const std::string& machine) const {
  erase_files(machine);  // First, so that a crash never leaves a key that nothing knows of.
  fs::remove_all(machine_folder(machine));
}

BlobId Store::put_blob(const Content& content) const {
  auto id = content.digest();
  if (const auto file = folder() / "blobs" / id; !fs::exists(file)) content.save(file);
  return id;
}

Content Store::blob(const BlobId& id, const std::function<void(const Content&)>& meanwhile) const {
  const auto file = folder() / "blobs" / file_name_for(id);
  auto content = Content::of_file(file);
  const auto when = meanwhile && content.is_large() ? std::launch::async : std::launch::deferred;
  auto digest = std::async(when, [&] { return content.digest(); });
  if (meanwhile) meanwhile(content);
  if (digest.get() != id) {
    throw Error({file.string()}, "this stored value is damaged", "Restore the file.");
  }
  return content;
}

void Store::remove_unused_blobs() const {
  // A kill in erase_machine() may leave one, which would keep the list of secrets for good.
  for (const auto& entry : entries_of(folder() / "machines")) {
    if (fs::is_empty(entry)) fs::remove(entry);
  }
  const auto blobs = entries_of(folder() / "blobs");
  if (blobs.empty()) return;
  if (!has_machines()) remove_secret_list(*this);
  auto used = secret_list_blobs(*this);
  auto all = SnapshotCatalog(*this).histories();
  for (auto& [machine, history] : histories().all()) all.push_back(std::move(history));
  for (const auto& history : all) {
    for (const auto& [name, stage] : history.stages) used.insert(stage.on_destroy);
    for (const auto& record : history.records) {
      for (const auto& [file, id] : record.outputs) used.insert(id);
      used.insert(record.secrets.begin(), record.secrets.end());
    }
  }
  for (const auto& file : blobs) {
    if (!used.contains(file.filename())) fs::remove(file);
  }
}

fs::path Store::log_folder(const std::string& machine) {
  return fs::path("logs") / file_name_for(machine);
}

fs::path Store::machine_folder(const std::string& machine) const {
  return folder() / "machines" / file_name_for(machine);
}

}  // namespace vprov
