#pragma once

#include <list>
#include <map>
#include <mutex>

#include "engine/connection.h"
#include "sdk/instance.h"

namespace vprov::libvirt {

// The daemons of one command, each with one connection. Thread-safe.
class Daemons {
 public:
  // The one that has the machine, or will. Throws if another is selected.
  Daemon of(const Instance& machine);

  const Connection& connect(const Daemon& daemon);
  const Connection& connect(const Instance& machine) { return connect(of(machine)); }
  // For a URI or a name that was stored. The user or the key may have changed since, so this logs in as the
  // Vagrantfile or LIBVIRT_DEFAULT_URI says now, or else in the way that has worked last.
  const Connection& reconnect(const std::string& stored_uri);

 private:
  Daemon with_latest_login(const Daemon& stored);

  std::mutex choosing_;
  // By Instance::today and the URI in the machine's notes.
  std::map<std::pair<std::shared_ptr<const MachineSpec>, std::string>, Daemon> chosen_;
  std::map<std::string, Daemon> by_name_;
  std::mutex connecting_;
  std::map<std::string, std::list<Connection>> connections_;  // By name. Others may still hold a lost one.
};

}  // namespace vprov::libvirt
