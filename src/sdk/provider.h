#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sdk/guest.h"
#include "sdk/instance.h"
#include "sdk/task.h"

namespace vprov {

// The project that a provider works for. All that it creates carries `id`, and it changes nothing else.
struct Owner {
  std::string id;   // Hex digits. Empty if the project has never created anything.
  fs::path root;    // The folder of the Vagrantfile.
  fs::path folder;  // For the provider's files that belong to no one machine. Private; may not exist yet.
};

// What is true of one machine on its provider. vprov decides by these, never by a provider's name.
struct Traits {
  bool needs_box = false;  // vprov fetches its box and gives it to `create` as Instance::box.
  bool may_exit = false;   // It is meant to stop by itself, so finding it stopped after `start` is no error.
  bool has_guest = true;   // If not, vprov never logs in by itself, and only `host` steps run for it.
  bool mounts_hosts_file = false;  // Its /etc/hosts is a file of the user's, which vprov must not write to.
  // It runs a container image in place of its box. vprov adds the image's name to its `vm` settings as
  // `box_image`, with `box_image_is_local` if that must not be pulled.
  bool box_as_image = false;
  // If not empty, its rsync folders need no sshd: they go through its Guest, and belong to this user.
  std::string rsync_user;

  // What the provider offers it. `check` reports the settings that ask for something else.
  bool suspend = false;
  bool private_networks = false;
  bool forwarded_ports = false;
  bool synced_folders = false;
  bool cloud_init = false;  // vprov itself reports `config.vm.cloud_init` if not.

  std::string stopped_word = "stopped";  // Observed::word after `halt`.
};

enum class Power { not_created, running, stopped, paused };

struct Observed {
  Power power = Power::not_created;
  std::string word = "not_created";  // Vagrant's name for the state on this provider, such as "shutoff".

  // It runs, but not since `start`, so its set-up and its /etc/hosts may be lost.
  bool restarted = false;
};

// The way to a guest that only its engine's host can reach.
struct SshRoute {
  std::string through;               // That host, for messages.
  std::string proxy_command;         // As in ssh_config(5).
  std::string shared_proxy_command;  // For vprov's own clients: it may use a login that vprov already has.
};

struct SshAccess {
  std::string host;
  int port = 22;
  std::optional<SshRoute> route;
  bool is_only_way = false;  // config.ssh.host and `port` do not win over it.
};

struct ForwardedPort {
  std::string host_address;
  int host = 0;
  int guest = 0;
  std::string protocol = "tcp";
};

// One thing that `doctor` has looked at.
struct Diagnostic {
  std::string subject;  // "Docker engine", "KVM"...
  std::string finding;
  std::string remedy;  // The command that mends it. Empty if all is well.
};

// What it takes to give an existing machine other settings.
enum class Change { none, reload, rebuild };

enum class Halt { graceful, forced };

class NetworkFaults;  // sdk/network_faults.h
class Snapshots;      // sdk/snapshots.h
class StageImages;    // sdk/stage_images.h

// An engine that runs machines. Making one contacts nothing. Calls for different machines come from
// different threads at once. Any call may have been cut short by a crash, and must cope with being repeated.
class Provider {
 public:
  virtual ~Provider() = default;

  // Without the engine:

  // Reports every setting that is wrong (an error) or will not be honoured as written (a notice).
  virtual void check(const MachineSpec& spec, Findings& findings) const = 0;
  // An empty `spec` stands for a machine that has no settings.
  virtual Traits traits(const MachineSpec& /*spec*/) const { return {}; }
  virtual Change compare(const MachineSpec& existing, const MachineSpec& wanted) const = 0;

  // For the whole project:

  // The state of each of `machines`, in order, in as few requests as may be.
  virtual std::vector<Observed> observe(const std::vector<const Instance*>& machines) = 0;
  // Gives each of `machines` an address unless it has one that is still good. They are all of the project's
  // machines on this provider, created or not. It may create networks, but no machine.
  virtual void set_up_networks(const std::vector<Instance*>& machines, Task& task) = 0;
  // Removes the networks and the like that the project no longer needs now that only `machines` are left.
  virtual void tear_down_networks(const std::vector<const Instance*>& machines, Task& task) = 0;

  // For one machine:

  // Creates it without starting it, finishing or replacing whatever an earlier attempt left.
  virtual void create(Instance& machine, Task& task) = 0;
  // Starts or resumes it, and returns once its guest is set up: hostname, networks, folders and ports.
  // On a running machine it finishes a set-up that was cut short. Only a machine with Traits::may_exit may be
  // anything but running afterwards.
  virtual Power start(Instance& machine, Task& task) = 0;
  // Gives a stopped machine the settings `wanted`, keeping its data, and sets `machine.spec` to them.
  // Only for Change::reload. `set_up_networks` has already seen the new settings.
  virtual void reconfigure(Instance& machine, const MachineSpec& wanted, Task& task) = 0;
  virtual void halt(const Instance& machine, Halt how, Task& task) = 0;
  // Override it if you state Traits::suspend.
  virtual void suspend(const Instance& machine, Task& /*task*/) {
    throw Error(machine.spec.provider + " cannot suspend", "Use halt.");
  }
  // Removes all of it that exists, in any state. Says what it keeps because that is the user's.
  virtual void destroy(const Instance& machine, Task& task) = 0;
  // Calls fetch_copied_folders() by a way that needs no running machine. False if there is none, or nothing
  // is left of the copies. vprov then starts the machine for that, if it has to.
  virtual bool fetch_copies(const Instance& /*machine*/, Task& /*task*/) { return false; }

  // For a running machine:

  virtual std::unique_ptr<Guest> connect(const Instance& machine) = 0;
  // Where its sshd listens, if it has one.
  virtual std::optional<SshAccess> ssh_access(const Instance& machine) = 0;
  virtual std::vector<ForwardedPort> ports(const Instance& machine) = 0;
  // Restarts the guest and returns once it is set up again. For `reboot:`.
  virtual void reboot(Instance& machine, Task& task) {
    halt(machine, Halt::graceful, task);
    start(machine, task);
  }

  // Looks at the engine, and at what `machines` would need of it, without changing anything.
  virtual std::vector<Diagnostic> diagnose(const std::vector<const MachineSpec*>& /*machines*/) { return {}; }

  // Frees the engine's copy of a removed box, now or as soon as no machine uses it.
  virtual void forget_box(const std::string& /*box_id*/, Task& /*task*/) {}

  // Optional interfaces, each null if the provider does not offer it:

  virtual NetworkFaults* network_faults() { return nullptr; }
  virtual Snapshots* snapshots() { return nullptr; }
  virtual StageImages* stage_images() { return nullptr; }
};

// Raised whenever a change to these headers needs modules to be rebuilt.
inline constexpr int provider_interface_version = 4;

}  // namespace vprov

// Makes a module of `Type`, a Provider that is constructed from an Owner.
#define VPROV_PROVIDER(Type)                                                   \
  extern "C" int vprov_interface_version() {                                   \
    return vprov::provider_interface_version;                                  \
  }                                                                            \
  extern "C" vprov::Provider* vprov_make_provider(const vprov::Owner* owner) { \
    return new Type(*owner); /* NOLINT(bugprone-macro-parentheses): a type */  \
  }
