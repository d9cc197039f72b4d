#pragma once

#include "machines/cluster.h"

// One machine's life. Each phase is stored before the engine is asked, so `destroy` can undo any beginning.
// Calls for different machines may run side by side.
namespace vprov::machines {

// Creates, starts or resumes it, whichever it needs.
void boot(Cluster& cluster, const std::string& name);
void reboot(Cluster& cluster, const std::string& name, const std::stop_token& stop);
void halt(Cluster& cluster, const std::string& name, Halt how);
// One that has stopped by itself still holds ports of this host, and files that have not come back.
void finish_halt_if_stopped(Cluster& cluster, const std::string& name);
void suspend(Cluster& cluster, const std::string& name);
// Gives a stopped machine new settings. Not side by side.
void reconfigure(Cluster& cluster, const MachineSpec& wanted);
// Only its `keep: true` stages and its logs stay. Call fetch_last_changes() before, and collect_garbage()
// afterwards.
void destroy(Cluster& cluster, const std::string& name);

// Shows in `.vagrant` which machines are provisioned. Not sooner: a file that has steps only for the first
// run would lose those that `up` has yet to resume.
void update_marks(Cluster& cluster);

// Tells every running machine the names that it does not know yet.
void update_etc_hosts(Cluster& cluster);

}  // namespace vprov::machines
