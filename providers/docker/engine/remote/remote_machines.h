#pragma once

#include "engine/remote/folder_copies.h"
#include "engine/startup.h"

namespace vprov::docker {

// What a machine's life needs more on a remote engine. Each call leaves other machines alone, and so the
// containers that earlier versions made there, which have that host's folders and ports.
class RemoteMachines {
 public:
  RemoteMachines(std::shared_ptr<Engine> engine, const Owner& owner, FolderCopies& copies)
      : engine_(std::move(engine)), owner_(owner), containers_(*engine_, owner), copies_(copies) {}

  Power start(Instance& machine, Startup& startup, Task& task);
  bool lacks_ports(const Instance& machine, const Container& container) const;
  // Every command needs the one to sshd.
  void reopen_ports(const Instance& machine, const Container& container);
  void after_halt(const Instance& machine, const Container& container, Task& task);
  void before_destroy(const Instance& machine);

  // Whether only a new container would give it the workstation's folders and ports. `engine` is its own.
  bool is_outdated(const MachineSpec& spec, const std::string& engine) const;
  void announce_upgrade(const Instance& machine, Task& task) const;
  void note_new_container(const Instance& machine);

 private:
  fs::path mark_of(const std::string& machine) const;
  std::optional<Container> find(const Instance& machine);

  std::shared_ptr<Engine> engine_;
  const Owner& owner_;
  Containers containers_;
  FolderCopies& copies_;
};

}  // namespace vprov::docker
