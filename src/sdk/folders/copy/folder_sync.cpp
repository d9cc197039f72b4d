#include "sdk/folders/copy/folder_sync.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <sstream>

#include "base/formats/digest.h"
#include "base/paths.h"
#include "base/text.h"
#include "sdk/folders/state_folder.h"

namespace vprov {
namespace {

const FileState& state_in(const FileStates& states, const std::string& name) {
  static const FileState none;
  const auto found = states.find(name);
  return found == states.end() ? none : found->second;
}

fs::path path_of(const Fd& file) {
  return fmt::format("/proc/self/fd/{}", file.get());
}

std::string digest_of(const FetchedFile& file) {
  if (file.state.kind == FileKind::link) return hex_digest(file.target).substr(0, 32);
  return fmt::format("{}{:o}", hex_digest_of_file(file.content).substr(0, 32), file.state.mode);
}

std::string digest_on(const HostFolder& host, const std::string& name, const FileState& state) {
  if (state.kind == FileKind::link) return digest_of({.state = state, .target = host.target_of(name)});
  const auto file = host.open(name);
  return file ? digest_of({state, path_of(file)}) : "";
}

// True too of a file whose sending was cut short.
bool has_all_of(const HostFolder& host, const std::string& name, const FetchedFile& file) {
  if (file.state.kind == FileKind::link) return host.target_of(name) == file.target;
  const auto own = host.open(name);
  if (!own) return false;
  std::ifstream part(file.content, std::ios::binary);
  std::ifstream whole(path_of(own), std::ios::binary);
  using Bytes = std::istreambuf_iterator<char>;
  return std::mismatch(Bytes(part), Bytes(), Bytes(whole), Bytes()).first == Bytes();
}

}  // namespace

FolderSync::FolderSync(CopyRecord& record, fs::path file, std::string machine, Task& task)
    : record_(record),
      file_(std::move(file)),
      machine_(std::move(machine)),
      task_(task),
      state_folder_(state_folder_within(record.folder.host, {})) {}

void FolderSync::run(const GuestFolder& guest, SyncWhen when) {
  open_host();
  scan_host();
  if (when == SyncWhen::host_has_changed && record_.is_marked && !host_has_changed()) return;
  in_guest_ = guest.list();
  note_listing_failure();
  const auto before = record_.files;
  learn_folder_stamps();
  if (guest_is_behind()) record_.is_marked = false;
  if (record_.folder.read_only || guest_is_behind()) {
    forget_guest_changes();
  } else {
    take_guest_changes(guest);
  }
  if (save_if_changed(before)) scan_host();
  send_host_changes(guest);
  throw_first_failure();
}

void FolderSync::fetch(const GuestFiles& guest) {
  if (record_.folder.read_only) return;
  in_guest_ = guest.list();
  if (guest_is_behind()) return;
  const auto before = record_.files;
  try {
    open_host();
    learn_folder_stamps();
    take_guest_changes(guest);
    save_if_changed(before);
    throw_first_failure();
  } catch (const Error&) {
    not_taken_.clear();
    if (guest_has_new_content(guest)) throw;
  }
  if (!in_guest_.failure.empty()) throw Error(in_guest_.failure);
}

// It does not fail the sync, since the host's files still serve, and a step may install what is missing.
void FolderSync::note_listing_failure() {
  const bool is_unlisted = !in_guest_.failure.empty() && !record_.folder.read_only;
  if (is_unlisted == record_.is_unlisted) return;
  record_.is_unlisted = is_unlisted;
  record_.save(file_);
  if (is_unlisted)
    task_.warn(fmt::format("what it writes in {} stays there for now, as {}", record_.folder.name,
                           in_guest_.failure));
}

// Permissions that the record does not know count as unchanged.
void FolderSync::learn_folder_stamps() {
  const auto learn = [](std::string& stamp, const FileState& now) {
    if (now.kind == FileKind::folder) stamp = now.stamp;
  };
  for (auto& [name, agreed] : record_.files) {
    if (agreed.host == any_folder_stamp) learn(agreed.host, host_->look(name));
    if (agreed.guest == any_folder_stamp) learn(agreed.guest, state_in(in_guest_.files, name));
  }
}

void FolderSync::open_host() {
  host_ = std::make_unique<HostFolder>(record_.folder.host, file_);
}

bool FolderSync::save_if_changed(const std::map<std::string, Agreed>& before) {
  if (record_.files == before) return false;
  record_.is_marked = false;
  record_.save(file_);
  return true;
}

void FolderSync::throw_first_failure() const {
  if (!failures_.errors().empty()) throw Error({failures_.errors().front()});
}

void FolderSync::scan_host() {
  on_host_ = host_->scan([&](const std::string& name) { return is_hidden(name); });
}

bool FolderSync::is_hidden(const std::string& name) const {
  return record_.folder.leaves_out(name) || (state_folder_ && lies_in(name, state_folder_->native()));
}

bool FolderSync::is_left_alone(const std::string& name) const {
  return is_hidden(name) || not_taken_.contains(name) ||
         std::ranges::any_of(in_guest_.mount_points, [&](const auto& point) { return lies_in(name, point); });
}

bool FolderSync::host_has_changed() const {
  return !std::ranges::equal(on_host_, record_.files, [](const auto& now, const auto& then) {
    return now.first == then.first && now.second.stamp == then.second.host;
  });
}

bool FolderSync::guest_has_changed(const std::string& name) const {
  // vprov's own files there only go to the guest.
  if (is_left_alone(name) || lies_in(name, ".vagrant/machines") || lies_in(name, ".vagrant/vprov"))
    return false;
  const auto& now = state_in(in_guest_.files, name);
  const auto agreed = record_.files.find(name);
  if (now.kind == FileKind::none) return in_guest_.is_complete;
  return agreed == record_.files.end() || now.stamp != agreed->second.guest || now.stamp == unsure_stamp;
}

// A stamp also changes with a file's times, and is unsure of one that has just been sent.
bool FolderSync::guest_has_new_content(const GuestFiles& guest) const {
  std::set<std::string> doubtful;
  for (const auto& [name, state] : in_guest_.files) {
    if (state.kind == FileKind::folder || !guest_has_changed(name)) continue;
    if (!record_.files.contains(name)) return true;
    doubtful.insert(name);
  }
  return std::ranges::any_of(guest.fetch(doubtful), [&](const auto& file) {
    return file.second.state.kind != FileKind::folder &&
           digest_of(file.second) != record_.files.at(file.first).digest;
  });
}

// A new copy, or one that a snapshot has taken back. What it lacks, nobody has deleted.
bool FolderSync::guest_is_behind() const {
  std::string id;
  std::uint64_t round = 0;
  std::istringstream(in_guest_.mark) >> id >> round;
  return id != record_.id || round < record_.round;
}

// Whatever differs in the guest now counts as changed on the host.
void FolderSync::forget_guest_changes() {
  for (const auto& [name, state] : in_guest_.files) {
    if (is_hidden(name)) continue;
    auto& agreed = record_.files[name];
    if (agreed.guest != state.stamp) agreed = {.guest = state.stamp};
  }
  std::erase_if(record_.files, [&](const auto& file) {
    return !in_guest_.files.contains(file.first) && !is_left_alone(file.first);
  });
}

// What the host has changed stays, and without a record it then counts as new.
void FolderSync::take_removals() {
  std::vector<std::string> gone;
  for (const auto& [name, agreed] : record_.files | std::views::reverse) {
    const auto kind = state_in(in_guest_.files, name).kind;
    const bool is_another_thing =
        kind == FileKind::none || (kind == FileKind::folder) != is_folder_stamp(agreed.guest);
    if (is_another_thing && guest_has_changed(name)) gone.push_back(name);
  }
  for (const auto& name : gone) host_->remove(name, record_.files.extract(name).mapped().host);
}

void FolderSync::take_guest_changes(const GuestFiles& guest) {
  std::set<std::string> changed;
  std::set<std::string> wanted;
  for (const auto& [name, state] : in_guest_.files) {
    if (!guest_has_changed(name)) continue;
    changed.insert(name);
    if (state.kind != FileKind::folder) wanted.insert(name);
  }
  const auto fetched = guest.fetch(wanted);
  const auto lock = host_->lock();
  take_removals();
  for (const auto& name : changed) {
    not_taken_.insert(name);
    failures_.attempt([&] {
      if (!wanted.contains(name)) {
        take_folder(name);
      } else if (fetched.contains(name) && fetched.at(name).state.kind != FileKind::folder) {
        take_file(name, fetched.at(name));
      } else {
        return;
      }
      not_taken_.erase(name);
    });
  }
}

// Makes the folders that lead to `name`. Returns another path if the host has something else in their way.
std::string FolderSync::make_way(const std::string& name) const {
  const auto parts = split(name, '/');
  std::string way;
  for (const auto& part : parts | std::views::take(parts.size() - 1)) {
    way += part;
    if (const auto& folder = state_in(in_guest_.files, way); folder.kind == FileKind::folder)
      host_->put_folder(way, folder.mode, "");
    while (!host_->make_folder(way, ACCESSPERMS)) way += ".from-" + file_name_for(machine_);
    way += '/';
  }
  return way + parts.back();
}

// If the host has changed it too, its stamp stays unlike the record's, and so it is sent.
void FolderSync::take_folder(const std::string& name) {
  const auto& state = in_guest_.files.at(name);
  const auto known = record_.files.find(name);
  const bool is_there = host_->look(name).kind != FileKind::none;
  const auto expected = is_there && known != record_.files.end() ? known->second.host : "";
  const auto stamp = make_way(name) == name ? host_->put_folder(name, state.mode, expected) : std::nullopt;
  record_.files[name] = {stamp.value_or(""), state.stamp};
}

void FolderSync::take_file(const std::string& name, const FetchedFile& file) {
  const auto known = record_.files.find(name);
  const auto agreed = known == record_.files.end() ? Agreed{} : known->second;
  Agreed now{agreed.host, in_guest_.files.at(name).stamp, digest_of(file)};
  const auto present = host_->look(name);
  const bool host_is_as_agreed = present.stamp == agreed.host;
  const bool is_touched =
      host_is_as_agreed && file.state.kind == FileKind::file && present.modified != file.state.modified;
  if (now.digest != agreed.digest || is_touched) {
    const auto place = make_way(name);
    const auto expected = present.kind == FileKind::none ? "" : agreed.host;
    now.host = (place == name ? host_->put(name, file, expected) : std::nullopt).value_or("");
    if (now.host.empty() && !has_all_of(*host_, name, file)) keep_aside(name, place, file);
  }
  record_.files[name] = std::move(now);
}

void FolderSync::keep_aside(const std::string& name, const std::string& place,
                            const FetchedFile& file) const {
  const auto stem = place == name ? fmt::format("{}.from-{}", name, file_name_for(machine_)) : place;
  auto aside = stem;
  for (int number = 2; host_->look(aside).kind != FileKind::none || !host_->put(aside, file, ""); ++number) {
    aside = fmt::format("{}.{}", stem, number);
  }
  task_.warn(
      fmt::format("{}/{} has changed both here and on the host. The host's stays; this machine's is now {}",
                  record_.folder.name, name, aside));
}

// What a listing lacks may still be there as it last was.
FileState FolderSync::presumed_in_guest(const std::string& name) const {
  const auto agreed = record_.files.find(name);
  if (in_guest_.files.contains(name) || agreed == record_.files.end()) return state_in(in_guest_.files, name);
  return {.kind = is_folder_stamp(agreed->second.guest) ? FileKind::folder : FileKind::file};
}

void FolderSync::send_host_changes(const GuestFolder& guest) {
  FileStates outgoing;
  FileStates doomed;
  for (const auto& [name, state] : on_host_) {
    const auto agreed = record_.files.find(name);
    if (is_left_alone(name) || (agreed != record_.files.end() && agreed->second.host == state.stamp))
      continue;
    outgoing.emplace(name, state);
    const auto old = presumed_in_guest(name);
    if (old.kind != FileKind::none && old.kind != state.kind) doomed.emplace(name, old);
  }
  for (const auto& [name, agreed] : record_.files) {
    if (!on_host_.contains(name) && !is_left_alone(name)) doomed.emplace(name, presumed_in_guest(name));
  }
  if (outgoing.empty() && doomed.empty() && record_.is_marked) return;

  // A folder that is there keeps its owner, which sending it would not.
  FileStates present;
  FileStates to_send;
  for (const auto& [name, state] : outgoing) {
    const bool is_there =
        state.kind == FileKind::folder && state_in(in_guest_.files, name).kind == state.kind;
    (is_there ? present : to_send).emplace(name, state);
  }
  guest.remove(doomed);
  guest.change_modes(present);
  const auto after =
      guest.send(*host_, to_send, in_guest_.has_tar, fmt::format("{} {}", record_.id, record_.round + 1));
  for (const auto& [name, state] : doomed) record_.files.erase(name);
  for (const auto& [name, state] : outgoing) {
    const auto& copy = state_in(after.files, name);
    if (copy.kind == FileKind::none && after.is_complete) {
      record_.files.erase(name);
      continue;
    }
    // If the guest has changed it already, the next round must see that.
    const bool is_as_sent =
        copy.kind != FileKind::none &&
        (state.kind != FileKind::file || (copy.size == state.size && copy.modified == state.modified));
    const auto* presumed = state.kind == FileKind::folder ? any_folder_stamp : unsure_stamp;
    record_.files[name] = {state.stamp, is_as_sent ? copy.stamp : presumed, digest_on(*host_, name, state)};
  }
  ++record_.round;
  record_.is_marked = true;
  record_.save(file_);
}

}  // namespace vprov
