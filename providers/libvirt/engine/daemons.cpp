#include "engine/daemons.h"

#include "base/environment.h"
#include "base/formats/digest.h"
#include "config/daemon/selection.h"
#include "engine/notes.h"
#include "sdk/ssh/keys.h"

namespace vprov::libvirt {
namespace {

fs::path last_login_file(const Daemon& daemon) {
  return data_home() / "libvirt-logins" / hex_digest(daemon.name()).substr(0, 16);
}

}  // namespace

Daemon Daemons::of(const Instance& machine) {
  const std::pair key(machine.today, Notes::uri_of(machine));
  const std::lock_guard lock(choosing_);
  if (const auto known = chosen_.find(key); known != chosen_.end()) return known->second;
  auto daemon = daemon_with(machine, key.second);
  if (machine.today) chosen_.emplace(key, daemon);
  by_name_.insert_or_assign(daemon.name(), daemon);
  return daemon;
}

const Connection& Daemons::connect(const Daemon& daemon) {
  const std::lock_guard lock(connecting_);
  auto& opened = connections_[daemon.name()];
  if (opened.empty() || opened.back().is_lost()) {
    opened.emplace_back(daemon);
    if (daemon.is_remote()) ssh::keep_private_file(last_login_file(daemon), daemon.uri);
  }
  return opened.back();
}

const Connection& Daemons::reconnect(const std::string& stored_uri) {
  const auto stored = Daemon::at(stored_uri);
  return connect(stored.is_remote() ? with_latest_login(stored) : stored);
}

Daemon Daemons::with_latest_login(const Daemon& stored) {
  const std::lock_guard lock(choosing_);
  if (const auto known = by_name_.find(stored.name()); known != by_name_.end()) return known->second;
  if (const auto usual = selected_daemon_if_valid({}); usual && usual->name() == stored.name()) return *usual;
  const auto file = last_login_file(stored);
  return fs::exists(file) ? Daemon::at(read_file(file)) : stored;
}

}  // namespace vprov::libvirt
