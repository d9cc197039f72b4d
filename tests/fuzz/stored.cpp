// vprov's own files, which a disk or an editor may have damaged. What is read must survive being stored
// again.
#include "box/store/record.h"
#include "cache/sharing.h"
#include "doubles.h"
#include "input.h"
#include "sdk/faults/helper.h"
#include "sdk/folders/copy/copy_record.h"
#include "state/fault_list.h"
#include "state/secret_list.h"
#include "state/snapshot_catalog.h"

namespace vprov::fuzz {
namespace {

Store store_with(std::string_view bytes, const fs::path& name) {
  file_with(bytes, name);
  return Store::apart(scratch_folder(), "id", "/project");
}

}  // namespace

extern "C" int fuzz_history(const char* data, std::size_t size) {
  accepts([&] {
    for (const auto& [machine, history] : store_with({data, size}, "history/a.json").histories().all())
      require(Json(history).get<History>() == history);
  });
  return 0;
}

extern "C" int fuzz_snapshot_records(const char* data, std::size_t size) {
  accepts([&] {
    const auto part =
        SnapshotCatalog(store_with({data, size}, "machines/a/snapshots/id.json")).part("a", "id");
    require(Json(part.history).get<History>() == part.history);
  });
  return 0;
}

extern "C" int fuzz_fault_list(const char* data, std::size_t size) {
  accepts([&] {
    const auto list = FaultList::read(store_with({data, size}, "faults.json"));
    for (const auto& fault : list.faults)
      require(Json(fault).get<NetworkFault>() == fault && !fault.str().empty());
    for (const auto& machine : list.involved()) faults::helper_arguments({}, list.links_of(machine));
  });
  return 0;
}

extern "C" int fuzz_secret_list(const char* data, std::size_t size) {
  accepts([&] {
    // No name of a blob leads to another file, such as the list itself.
    const auto secrets = read_secret_list(store_with({data, size}, "secrets.json"));
    require(secrets.listed.empty() && secrets.values.empty());
  });
  return 0;
}

extern "C" int fuzz_copy_record(const char* data, std::size_t size) {
  const auto file = file_with({data, size});
  accepts([&] {
    const auto record = CopyRecord::load(file);
    record.save(file);
    require(CopyRecord::load(file).files == record.files);
  });
  return 0;
}

extern "C" int fuzz_cache_entry(const char* data, std::size_t size) {
  const auto folder = file_with({data, size}, "vprov/cache/images/key-id/entry.json").parent_path();
  for (const auto& entry : cache::read_entries()) {
    require(entry.folder() == folder && entry.image.id == "id");  // They say what `cache prune` removes.
    require(cache::age_in_words(entry.built).ends_with(" ago"));
  }
  return 0;
}

extern "C" int fuzz_cache_description(const char* data, std::size_t size) {
  const auto folder = file_with({data, size}, "pulled/image.json").parent_path();
  cache::Entry draft;
  draft.key = "key";
  draft.image.id = "00";
  if (accepts([&] { cache::read_description(folder, draft); })) {
    require(draft.build.size() == 2 && draft.build.find_first_of("/.:") == std::string::npos &&
            draft.built >= 0);
  }
  return 0;
}

extern "C" int fuzz_cache_repository(const char* data, std::size_t size) {
  const std::string name(data, size);
  if (accepts([&] { cache::check_repository(name); })) {
    require(name.find_first_of("@?#% \n") == std::string::npos && name.find("//") == std::string::npos);
  }
  return 0;
}

extern "C" int fuzz_box_record(const char* data, std::size_t size) {
  accepts([&] {
    const auto record = box::Record::read(file_with({data, size}, "id/box.json").parent_path()).value();
    require(record.box.id == "id" && !record.image.drives.empty());
  });
  return 0;
}

}  // namespace vprov::fuzz
