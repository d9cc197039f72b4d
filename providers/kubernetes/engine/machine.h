#pragma once

#include "engine/pod_guest.h"
#include "engine/project_network.h"

// A machine is its claim. Its notes:
//   home    the Site::address() at which it was created
//   claim   the claim's uid
//   on_node its volume is one of engine/node_disks.h
//   filled  the claim has held its files
//   lost    and they have turned out to be gone
//   pod     the uid of the pod that was last set up
//   wired   a digest of the network that this was given
//   cards   see config/network_plan.h
namespace vprov::kubernetes {

// Each of `claim` and `pod` may be null.
Observed observed_as(const Instance& machine, const Json& claim, const Json& pod);

void remove_pod(Site& site, const std::string& name, const PodSettings& settings, Halt how, Task& task);

// Brings one machine from nothing to running.
class PodStartup {
 public:
  PodStartup(Site& site, Instance& machine, std::shared_ptr<SessionPool> sessions, Task& task);

  // The pod is made too, and waits to be booted. So whatever keeps it from running undoes the creation, and
  // the next `up` reads the file's settings anew.
  void create();
  void start(const ProjectNetwork& network, const fs::path& root);

 private:
  Json obtain_pod();
  void require_running(const Json& pod);
  void set_up(const agent::Fields& wiring, const fs::path& root);
  void copy_folders(const std::string& owners, const fs::path& root);
  void install_systemd();

  Site& site_;
  Instance& machine_;
  std::shared_ptr<SessionPool> sessions_;
  Task& task_;
  PodSettings settings_;
  std::string name_;
  PodGuest guest_;
};

}  // namespace vprov::kubernetes
