#pragma once

#include <optional>

#include "engine/domain.h"
#include "engine/storage/pool.h"
#include "sdk/ssh/ssh.h"

namespace vprov::libvirt {

// A volume with a machine's memory, and what that memory takes for granted.
struct SavedMemory {
  std::string pool;
  std::string volume;
  std::string disks;        // How the names of the machine's volumes started.
  Json attachments;         // Its network cards.
  bool has_mounts = false;  // It expects virtiofs devices.
};

void from_json(const Json& json, SavedMemory& value);
void to_json(Json& json, const SavedMemory& value);

// Takes a running machine's folders away. False, with a warning, if it is not fit to be saved.
bool prepare_for_saving(const Domain& domain, const ssh::Target& target, Task& task);
// Writes the memory of a paused machine to `volume`, and leaves it paused.
void save_memory_to(const Domain& domain, const Volume& volume);
// Gives a running machine its folders back, and sets its clock, if it has been saved or loaded since.
void recover_from_saving(const Domain& domain, const ssh::Target& target, Task& task);
bool needs_recovery_from_saving(const Instance& machine);
// For a machine that boots.
void forget_saving(const Instance& machine);

// The memory with which a restored machine will start. It fits the disks only until they change, so it is
// used once at most.
struct PendingMemory {
  SavedMemory memory;
  std::string disks;    // How the names of the restored volumes start.
  std::string written;  // When those were last written to.

  static std::optional<PendingMemory> of(const Instance& machine);
  static void discard(const Instance& machine);
  void store(const Instance& machine) const;

  static std::string last_writes(const Connection& connection, const std::string& disks);
  // Starts the stopped machine from it, paused and without folders. Throws an Error if that cannot be.
  void load(const Connection& connection, const Domain& domain, const Instance& machine, Task& task) const;
};

}  // namespace vprov::libvirt
