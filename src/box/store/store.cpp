#include "box/store/store.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "box/format/hardware.h"
#include "box/format/unpack.h"
#include "box/store/provider_copies.h"
#include "box/store/record.h"
#include "box/store/vagrant_store.h"
#include "box/store/workspace.h"

// vprov's boxes lie in boxes/NAME/ID. A replacement gets a new ID, so no path ever leads to another disk.
namespace vprov::box {
namespace {

constexpr std::string_view store_lock = "store";

enum class Presence { stored, removed };

fs::path boxes_folder() {
  return data_home() / "boxes";
}

fs::path folder_of_name(const std::string& name) {
  constexpr std::size_t longest = 200;  // A name can be a whole URL.
  const auto plain = file_name_for(name);
  return boxes_folder() / (plain.size() <= longest ? plain : hex_digest(name));
}

fs::path record_folder_of(const StoredBox& box) {
  return box.files.parent_path();
}

// The latest added comes first. A crash can leave a replaced box behind it.
std::vector<Record> records_in(const fs::path& name_folder) {
  std::vector<Record> records;
  for (const auto& folder : entries_of(name_folder)) {
    if (auto record = Record::read(folder)) records.push_back(std::move(*record));
  }
  std::ranges::sort(records, std::ranges::greater(), &Record::serial);
  return records;
}

std::vector<StoredBox> boxes_in(const fs::path& name_folder, Presence presence = Presence::stored) {
  std::vector<StoredBox> boxes;
  for (auto& record : records_in(name_folder)) {
    if (is_removed(record_folder_of(record.box)) == (presence == Presence::removed)) {
      boxes.push_back(std::move(record.box));
    }
  }
  return boxes;
}

void delete_removed(const fs::path& name_folder, const std::set<std::string>& in_use) {
  for (const auto& record : records_in(name_folder)) {
    const auto folder = record_folder_of(record.box);
    if (!is_removed(folder)) continue;
    for (const auto& drive : record.image.drives) {
      // Through a link inside the box to the disk itself, but never to a file that was moved elsewhere.
      const auto file = fs::weakly_canonical(drive.file);
      if (confined(file.lexically_relative(fs::canonical(folder)))) fs::remove(file);
    }
    if (!in_use.contains(record.box.id) || !fs::exists(record.box.files / "Vagrantfile")) {
      remove_record(folder);
    }
  }
  ::rmdir(name_folder.c_str());  // Leaves all but an empty folder, such as a file that the user has put here.
}

// A box that names no architecture is taken for the host's, so the two take each other's place.
bool competes(const Variant& a, const Variant& b) {
  return a.version == b.version && Wanted{.provider = a.provider, .architecture = a.architecture}.accepts(b);
}

}  // namespace

bool StoredBox::is_of(const std::string& wanted_name, const std::string& provider) const {
  return (wanted_name.empty() || name == wanted_name) && (provider.empty() || variant.provider == provider);
}

std::vector<StoredBox> stored_boxes(const std::string& name) {
  auto boxes = boxes_in(folder_of_name(name));
  for (auto& box : vagrant_boxes(name)) boxes.push_back(std::move(box));
  return boxes;
}

std::optional<StoredBox> find_stored(const std::string& name, const Wanted& wanted) {
  const auto boxes = stored_boxes(name);
  const auto* best = best_of(boxes, wanted);
  if (best == nullptr) return std::nullopt;
  return *std::ranges::find_if(boxes, [&](const auto& box) { return competes(box.variant, best->variant); });
}

std::vector<StoredBox> matching_boxes(const std::string& name, const Constraint& versions,
                                      const std::string& provider, const std::string& architecture) {
  const auto named = stored_boxes(name);
  if (named.empty()) {
    Findings unreadable;
    std::vector<std::string> names;
    for (const auto& box : all_stored_boxes(unreadable)) names.push_back(box.name);
    throw Error(fmt::format("there is no box '{}'", name), suggest(name, names, "See 'vprov box list'."));
  }
  auto boxes = named;
  std::erase_if(boxes, [&](const StoredBox& box) {
    const Wanted wanted{versions, provider.empty() ? box.variant.provider : provider,
                        architecture.empty() ? box.variant.architecture : architecture};
    return !wanted.accepts(box.variant);
  });
  if (!boxes.empty()) return boxes;
  throw Error(fmt::format("no box '{}' matches", name),
              fmt::format("There is: {}.", describe_variants(named)));
}

std::string describe_variants(const std::vector<StoredBox>& boxes) {
  std::vector<std::string> variants;
  variants.reserve(boxes.size());
  for (const auto& box : boxes) variants.push_back(box.variant.str());
  return join(variants, "; ");
}

std::vector<StoredBox> all_stored_boxes(Findings& findings) {
  std::vector<StoredBox> boxes;
  for (const auto& folder : entries_of(boxes_folder())) {
    findings.attempt([&] {
      for (auto& box : boxes_in(folder)) boxes.push_back(std::move(box));
    });
  }
  const auto names = vagrant_box_names();
  for (const auto& name : std::set(names.begin(), names.end())) {
    for (auto& box : vagrant_boxes(name)) boxes.push_back(std::move(box));
  }
  std::ranges::stable_sort(boxes, {}, [](const StoredBox& box) {
    return std::tie(box.name, box.variant.provider, box.variant.version);
  });
  return boxes;
}

bool is_needed(const StoredBox& box, IfStored if_stored) {
  const auto boxes = stored_boxes(box.name);
  const auto rival =
      std::ranges::find_if(boxes, [&](const auto& other) { return competes(box.variant, other.variant); });
  if (rival == boxes.end() || if_stored == IfStored::replace) return true;
  if (if_stored == IfStored::keep) return false;
  if (rival->owner == StoredBox::Owner::vagrant) {
    throw Error(
        fmt::format("the box {} already exists in Vagrant's store, and is used from there", rival->str()),
        "Add --force to store one that takes its place for vprov.");
  }
  throw Error(fmt::format("the box {} already exists", rival->str()), "Add --force to replace it.");
}

void store(const StoredBox& box, BoxImage image, const fs::path& draft, IfStored if_stored, Task& task) {
  const auto lock = wait_for_lock(store_lock, {}, task);
  if (!is_needed(box, if_stored)) return;
  const auto name_folder = folder_of_name(box.name);
  const auto before = records_in(name_folder);
  const Record record{box, std::move(image), before.empty() ? 1 : before.front().serial + 1};
  record.publish(draft, name_folder / random_hex(16));
  for (const auto& old : before) {
    if (competes(box.variant, old.box.variant)) remove(old.box);
  }
}

void remove(const StoredBox& box) {
  if (box.owner != StoredBox::Owner::vprov) throw std::logic_error("Vagrant's boxes are only read");
  mark_removed(record_folder_of(box));
}

std::optional<StoredBox> find_removed(const std::string& name, const Wanted& wanted) {
  const auto boxes = boxes_in(folder_of_name(name), Presence::removed);
  const auto* best = best_of(boxes, wanted);
  return best != nullptr ? std::optional(*best) : std::nullopt;
}

BoxImage image_of(const StoredBox& box, Task& task) {
  const auto folder =
      box.owner == StoredBox::Owner::vprov ? record_folder_of(box) : record_of_vagrant_box(box, task);
  auto record = Record::read(folder);
  if (!record || is_removed(folder)) {
    throw Error(fmt::format("the box {} has just been removed", box.str()), "Run the command again.");
  }
  for (const auto& drive : record->image.drives) {
    if (fs::exists(drive.file)) continue;
    throw Error(fmt::format("the box {} has lost its disk {}", box.str(), drive.file),
                fmt::format("Remove the box, and add it again: rm -r {}", shell_quote(folder.string())));
  }
  record->image.architecture = box.variant.architecture;
  detect_hardware(box.files, record->image, task);
  note_provider_copy(folder);
  return std::move(record->image);
}

void collect_garbage(const std::set<std::string>& in_use, Task& task) {
  for (const auto& folder : entries_of(boxes_folder())) {
    const auto lock = wait_for_lock(store_lock, {}, task);
    // Records that cannot be read stay as they are; `box list` reports them.
    Findings().attempt([&] { delete_removed(folder, in_use); });
  }
  remove_stale_vagrant_records();
  free_provider_copies_of_missing_boxes(task);
}

}  // namespace vprov::box
