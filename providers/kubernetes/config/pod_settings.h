#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/folders.h"
#include "model/networks.h"

namespace vprov::kubernetes {

// What a Vagrantfile says of one machine on Kubernetes.
struct PodSettings {
  std::string image;
  std::string pull_policy = "IfNotPresent";
  Location image_where;
  std::vector<std::string> command;    // Empty: the machine only waits for steps.
  std::vector<std::string> variables;  // "NAME=value". They may be secret, so no object holds them.
  bool systemd = false;
  std::string user;  // The login user of a machine with systemd. Empty: root.
  std::string hostname;

  Json resources = Json::object();
  Json node_selector = Json::object();
  bool wait_for_nodes = false;
  std::optional<std::string> storage_class;  // Absent: the cluster's default.
  std::string storage = "10Gi";

  std::int64_t boot_timeout = 0;
  std::int64_t halt_timeout = 10;

  std::vector<NetworkSpec> networks;
  std::vector<PortSpec> ports;
  std::vector<FolderSpec> folders;        // Each before any that lies in it.
  std::vector<FolderSpec> rsync_folders;  // Which are not among `folders`.

  std::string rsync_user() const { return systemd && !user.empty() ? user : "root"; }
  // What only a new machine can change, and what a new pod can.
  Json disk_identity() const;
  Json pod_identity() const;
};

// Whether it has a box, and no block names an image.
bool runs_its_box(const MachineSpec& spec);

// Reports every setting that is wrong or has no effect, and reads the rest.
PodSettings read_pod_settings(const MachineSpec& spec, Findings& findings);
// For settings that have been checked.
PodSettings read_pod_settings(const MachineSpec& spec);

}  // namespace vprov::kubernetes
