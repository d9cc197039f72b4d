#include "engine/folders/shared_folders.h"

#include <fmt/core.h>

#include <mutex>
#include <set>

#include "base/text.h"
#include "engine/net/session/switch_folder.h"
#include "sdk/folders/copied_folders.h"

namespace vprov::libvirt {
namespace {

// Once for all the machines of a command.
bool is_first_mention(const std::string& obstacle) {
  static std::mutex mutex;
  static std::set<std::string> mentioned;
  const std::lock_guard lock(mutex);
  return mentioned.insert(obstacle).second;
}

}  // namespace

SharedFolders::SharedFolders(const Instance& machine, const Config& config, Task& task)
    : machine_(machine), config_(config), task_(task) {
  if (!fs::exists(record_file())) return;
  const auto record = Json::parse(read_file(record_file()), nullptr, false);
  if (!record.is_object()) return;  // The next boot shows it again.
  guest_obstacle_ = record.value("obstacle", "");
  owners_ = record.value("owners", owners_);
}

void SharedFolders::save() const {
  write_atomically(record_file(), to_text({{"obstacle", guest_obstacle_}, {"owners", owners_}}));
}

std::string SharedFolders::obstacle() const {
  if (config_.daemon.is_remote()) return "libvirt runs on " + config_.daemon.host;
  if (!guest_obstacle_.empty()) return guest_obstacle_;
  return find_virtiofsd().empty() ? "this host has no virtiofsd" : start_failure_;
}

std::string SharedFolders::owner_of(const SharedFolder& folder) const {
  const auto known = owners_.find(folder.mount.tag);
  if (known != owners_.end()) return known->second;
  return machine_.spec.ssh.text("username") == "root" ? "0:0" : "1000:1000";  // In nearly every box.
}

void SharedFolders::prepare(DomainParts& parts) const {
  if (config_.shared_folders.empty() || !obstacle().empty()) return;
  parts.share_program = virtiofsd_helper();
  for (const auto& folder : config_.shared_folders) {
    describe_share(place_of(folder), folder, owner_of(folder));
    parts.shares.push_back({place_of(folder), folder.mount.tag});
    // A session daemon starts no virtiofsd before libvirt 10, and from then on only with subordinate ids.
    if (!config_.daemon.runs_as_user()) continue;
    parts.shares.back().socket =
        socket_path_prefix(parts.project, parts.machine) + folder.mount.tag + ".virtiofs";
  }
}

// libvirt passes on what QEMU and its helpers say only as text.
bool SharedFolders::gives_way_after(const Error& failure) {
  const auto& said = failure.problems().front().what;
  const bool is_about_folders =
      said.find("virtiofs") != std::string::npos || said.find("vhost") != std::string::npos;
  if (!is_about_folders || config_.shared_folders.empty() || !obstacle().empty()) return false;
  for (const auto& folder : config_.shared_folders) {
    if (fs::is_directory(folder.host)) continue;
    throw Error(folder.mount.where, fmt::format("its folder {} no longer exists", folder.host),
                "Put it back. If the project has moved, run `vprov reload`.");
  }
  start_failure_ = fmt::format("libvirt cannot use virtiofs here ({})", said.substr(0, said.find('\n')));
  return true;
}

std::vector<GuestMount> SharedFolders::mounts(GuestMount::Type type) const {
  std::vector<GuestMount> all;
  for (const auto& folder : config_.shared_folders) {
    auto& mount = all.emplace_back(folder.mount);
    mount.type = type;
    if (type == GuestMount::Type::virtiofs) mount.shown_owner = owner_in_share(place_of(folder));
  }
  return all;
}

SharedFolders::Outcome SharedFolders::set_up(Guest& guest, GuestSetup setup, const Domain& domain) {
  if (!guest_obstacle_.empty() || domain.folder_devices(Domain::Definition::stored).empty()) {
    copy(guest, std::move(setup));
    return Outcome::ready;
  }
  setup.mounts = mounts(GuestMount::Type::virtiofs);
  const auto found = set_up_guest(guest, setup, task_);
  if (!found.no_virtiofs.empty()) {
    guest_obstacle_ = found.no_virtiofs;
    save();
    copy(guest, std::move(setup));
    return Outcome::ready;
  }
  set_copied_folders(guest, machine_, {}, task_);
  auto outcome = Outcome::ready;
  for (const auto& [index, owner] : found.owners) {
    const auto& mount = setup.mounts[index];
    if (mount.shown_owner.empty() || mount.shown_owner == owner) continue;
    owners_[mount.tag] = owner;
    outcome = Outcome::needs_restart;
  }
  if (outcome == Outcome::needs_restart) save();
  return outcome;
}

void SharedFolders::copy(Guest& guest, GuestSetup setup) const {
  setup.mounts = mounts(GuestMount::Type::copy);
  auto found = set_up_guest(guest, setup, task_);
  std::vector<CopiedFolder> copies;
  for (std::size_t index = 0; const auto& folder : config_.shared_folders) {
    const auto& owner = found.owners.emplace(index++, "0:0").first->second;
    copies.push_back({folder.mount.path, folder.host, folder.mount.place_of_copy(), owner, folder.read_only});
  }
  if (const auto cause = obstacle();
      !copies.empty() && !has_copied_folders(machine_) && is_first_mention(cause)) {
    const auto text = fmt::format(
        "{}, so synced folders are kept in step by copying, both ways, around each step and command",
        cause.empty() ? "the machine was started without virtiofs" : cause);
    config_.daemon.is_remote() ? task_.say(text) : task_.warn(text);
  }
  set_copied_folders(guest, machine_, copies, task_);
}

}  // namespace vprov::libvirt
