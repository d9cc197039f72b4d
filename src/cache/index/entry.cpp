#include "cache/index/entry.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "box/store/workspace.h"
#include "model/members.h"
#include "state/document.h"

namespace vprov::cache {

VPROV_JSON_MEMBERS(Entry, key, provider, image, parent, build, parts, stage, project, size, built, added)

namespace {

constexpr const char* whole_file = "entry.json";
constexpr const char* draft_file = "draft.json";

// Each entry's folder is called KEY-ID.
fs::path images_folder() {
  return cache_folder() / "images";
}

void rename_durably(const fs::path& folder, const char* from, const char* to) {
  fs::rename(folder / from, folder / to);
  ::fsync(open_file(folder, O_RDONLY | O_DIRECTORY).get());
}

// A kill may leave a folder with neither file, and then nothing else of the image exists.
std::optional<Entry> read_entry(const fs::path& folder) {
  const auto name = split(folder.filename().string(), '-');
  if (name.size() != 2) return std::nullopt;
  Entry entry;
  struct stat status {};
  const bool whole = ::stat((folder / whole_file).c_str(), &status) == 0;
  const auto read = [&](const Json& json) { entry = json; };
  if (!problems_of([&] { read_document(folder / (whole ? whole_file : draft_file), read); }).empty()) {
    return std::nullopt;
  }
  entry.whole = whole;
  entry.used = status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000;
  entry.image.id = name[1];
  entry.image.folder = folder;
  return entry;
}

std::vector<Entry> read_entries_if(const std::function<bool(const fs::path&)>& is_wanted) {
  std::vector<Entry> entries;
  for (const auto& folder : box::entries_of(images_folder())) {
    if (auto entry = is_wanted(folder) ? read_entry(folder) : std::nullopt)
      entries.push_back(std::move(*entry));
  }
  std::ranges::stable_sort(entries, std::greater<>(), &Entry::added);
  return entries;
}

}  // namespace

Milliseconds now() {
  using namespace std::chrono;
  return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

std::string age_in_words(Milliseconds then) {
  auto count = std::max<Milliseconds>(now() - std::max<Milliseconds>(then, 0), 0) / 1000;
  const char* unit = "second";
  for (const auto& [larger, size] : {std::pair{"minute", 60}, {"hour", 60}, {"day", 24}}) {
    if (count < size) break;
    count /= size;
    unit = larger;
  }
  return counted(count, unit) + " ago";
}

Files Entry::outputs_of(std::size_t step) const {
  Files outputs;
  for (const auto& file : box::entries_of(outputs_folder() / std::to_string(step))) {
    outputs[file.filename()] = Content::of_file(file);
  }
  return outputs;
}

void Entry::save_outputs(std::size_t step, const Files& outputs) const {
  for (const auto& [name, content] : outputs) content.save(outputs_folder() / std::to_string(step) / name);
}

Lock Entry::begin(Task& task) {
  image.id = random_hex(16);
  image.folder = images_folder() / (key + "-" + image.id);
  auto lock = Lock::wait_for(image.id, Lock::Mode::shared, {}, task);
  write_document(folder() / draft_file, *this);
  return lock;
}

void Entry::publish() {
  for (fs::recursive_directory_iterator file(folder()), end; file != end; ++file) {
    if (*file == scratch_folder()) file.disable_recursion_pending();
    if (file->is_regular_file()) size += file->file_size();
  }
  used = added = now();
  write_document(folder() / draft_file, *this);
  reinstate();
}

void Entry::reinstate() {
  rename_durably(folder(), draft_file, whole_file);
  whole = true;
}

void Entry::withdraw() {
  if (std::exchange(whole, false)) rename_durably(folder(), whole_file, draft_file);
}

bool Entry::is_still_whole() const {
  return fs::exists(folder() / whole_file);
}

void Entry::note_use() const {
  fs::last_write_time(folder() / whole_file, fs::file_time_type::clock::now());
}

std::vector<Entry> read_entries(const std::string& key) {
  return read_entries_if([&](const fs::path& folder) { return folder.filename().string().starts_with(key); });
}

std::vector<Entry> read_unfinished() {
  return read_entries_if([](const fs::path& folder) {
    return !fs::exists(folder / whole_file) ||
           fs::exists(Entry{.image = {.folder = folder}}.scratch_folder());
  });
}

}  // namespace vprov::cache
