#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/formats/address.h"
#include "config/port_spec.h"
#include "model/machine_spec.h"

namespace vprov::docker {

// Where a machine's image comes from: exactly one of `image`, `build_dir` and `git_repo`.
struct ImageSource {
  std::string image;
  std::string build_dir;  // As written, so that moving the project changes nothing.
  std::string git_repo;
  std::string dockerfile;
  std::vector<std::string> build_args;
  std::string platform;
  bool pull = false;
  bool must_be_present = false;  // It is never pulled.
  Json login;                    // From the file, in the API's words. Null: the docker program's credentials.
  Location where;

  // Equal for sources that give the same image.
  std::string identity() const;
};

// A private or public network that a machine asks for.
struct NetworkRequest {
  std::string name;  // Of a network that exists already.
  std::optional<Address> address;
  std::optional<Subnet> subnet;
  bool is_public = false;
  std::string segment;  // With neither name nor subnet: which of the project's further networks it is.
  Json options = Json::object();  // For the API's "create" request, should the network be missing.
  std::vector<std::string> aliases;
  Location where;
};

struct Link {
  std::string target;  // A container's or a machine's name.
  std::string alias;
  Location where;
};

// A synced folder of a container with systemd.
struct SharedFolder {
  std::string path;
  std::string owner;  // Empty: the login user.
  std::string group;
};

// A mount whose source is the workstation's, wherever the engine is: a synced folder, or a path that is
// relative or lies in the project.
struct WorkstationMount {
  std::string source;
  std::string target;
  bool read_only = false;
  bool create = false;  // As a folder, if it is missing.
  Location where;
  bool is_synced_folder = false;
  std::string owner;
  std::string group;
};

// All that a machine's settings say about its container.
struct ContainerSpec {
  std::string name;  // Empty: vprov chooses.
  ImageSource source;
  Json body;  // Of the API's "create" request, but for what depends on the image or on the engine.
  std::vector<PortSpec> ports;
  PortRange spare_ports;
  std::vector<NetworkRequest> networks;
  std::vector<Link> links;
  std::vector<std::string> env_files;  // As written.
  Location create_args_where;
  std::vector<std::string> folders_to_create;
  std::vector<WorkstationMount> workstation_mounts;
  bool mounts_hosts_file = false;
  bool systemd = false;
  std::string user;  // With systemd, the login user.
  std::vector<SharedFolder> shared_folders;
  bool has_ssh = false;
  bool remains_running = true;
  std::int64_t stop_timeout = 1;
  Location where;

  // Equal for specs that give the same container from the same image.
  std::string identity() const;
};

bool is_reached_over_ssh(const MachineSpec& spec);

// Reports every setting that is wrong or has no effect, and reads the rest. Touches no file.
ContainerSpec read_container_spec(const MachineSpec& spec, const fs::path& root, Findings& findings);
// For settings that have been checked.
ContainerSpec read_container_spec(const MachineSpec& spec, const fs::path& root);

}  // namespace vprov::docker
