#include "box/store/vagrant_store.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "box/format/contents.h"
#include "box/format/document.h"
#include "box/store/workspace.h"

namespace vprov::box {
namespace {

constexpr std::string_view escaped_slash = "-VAGRANTSLASH-";
constexpr std::string_view escaped_colon = "-VAGRANTCOLON-";

fs::path vagrant_records_folder() {
  return data_home() / "adopted";
}

std::string name_of_vagrant_folder(const fs::path& folder) {
  return replace_all(replace_all(folder.filename().string(), escaped_slash, "/"), escaped_colon, ":");
}

// Below a version lies PROVIDER, or ARCHITECTURE/PROVIDER.
void add_variants(const fs::path& version_folder, StoredBox box, std::vector<StoredBox>& boxes) {
  const auto add_if_box = [&](const fs::path& folder, const std::string& architecture) {
    if (!fs::exists(folder / "metadata.json")) return false;
    box.variant.provider = folder.filename();
    box.variant.architecture = architecture_named(architecture);
    box.files = folder;
    boxes.push_back(box);
    return true;
  };
  for (const auto& folder : entries_of(version_folder)) {
    if (add_if_box(folder, "")) continue;
    for (const auto& inner : entries_of(folder)) add_if_box(inner, folder.filename());
  }
}

// Changes whenever a disk does, without reading any. An archive can set every time but that of change.
std::string fingerprint(const Contents& contents) {
  auto facts = std::to_string(contents.least_size);
  for (const auto& disk : contents.disks) {
    struct stat status {};
    if (::stat(disk.c_str(), &status) != 0) throw_errno("cannot read " + disk.string());
    facts += fmt::format("\n{} {} {} {} {}", disk.string(), status.st_ino, status.st_size,
                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
  }
  return hex_digest(facts).substr(0, 32);
}

bool is_current(const Record& record) {
  try {
    return fingerprint(Contents::of(record.box.files)) == record.image.id;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::vector<std::string> vagrant_box_names() {
  std::vector<std::string> names;
  for (const auto& folder : entries_of(vagrant_home() / "boxes")) {
    names.push_back(name_of_vagrant_folder(folder));
  }
  return names;
}

std::vector<StoredBox> vagrant_boxes(const std::string& name) {
  std::vector<StoredBox> boxes;
  for (const auto& folder : entries_of(vagrant_home() / "boxes")) {
    if (name_of_vagrant_folder(folder) != name) continue;
    StoredBox box{.name = name, .owner = StoredBox::Owner::vagrant};
    if (fs::exists(folder / "metadata_url")) box.catalog = trim(read_file(folder / "metadata_url"));
    for (const auto& version_folder : entries_of(folder)) {
      const auto version = Version::parse(version_folder.filename().string());
      if (!version) continue;
      box.variant.version = *version;
      add_variants(version_folder, box, boxes);
    }
  }
  return boxes;
}

fs::path record_of_vagrant_box(const StoredBox& box, Task& task) {
  try {
    const auto contents = Contents::of(box.files);
    auto folder = vagrant_records_folder() / fingerprint(contents);
    if (fs::exists(folder)) return folder;

    const auto lock = wait_for_lock("adopt " + folder.filename().string(), "the box to be ready", task);
    if (fs::exists(folder)) return folder;
    const Workspace workspace;
    const auto draft = workspace / "box";
    make_private_folder(draft);
    const BoxImage image{.format = contents.format, .drives = contents.prepare_drives(draft, task)};
    Record{box, image}.publish(draft, folder);
    return folder;
  } catch (const Error& error) {
    const auto& problem = error.problems().front();
    throw Error(fmt::format("cannot use the box in {}: {}", box.files.string(), problem.what), problem.hint);
  }
}

void remove_stale_vagrant_records() {
  for (const auto& folder : entries_of(vagrant_records_folder())) {
    // One that cannot be read stays as it is, and is reported to whoever asks for its box.
    Findings().attempt([&] {
      const auto record = Record::read(folder);
      if (record && !is_current(*record)) remove_record(folder);
    });
  }
}

}  // namespace vprov::box
