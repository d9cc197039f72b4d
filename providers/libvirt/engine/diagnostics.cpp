#include "engine/diagnostics.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "base/text.h"
#include "config/daemon/selection.h"
#include "engine/domain.h"
#include "engine/folders/virtiofsd.h"
#include "engine/host/facts.h"
#include "engine/host/kvm.h"
#include "engine/host/remedies.h"
#include "engine/host/session.h"
#include "engine/net/networks.h"
#include "engine/remote/login.h"
#include "sdk/diagnostics.h"
#include "sdk/silent_task.h"

namespace vprov::libvirt {
namespace {

// What the machines ask of the host, taken together.
struct HostRequirements {
  Daemon daemon;
  bool kvm = false;
  bool virtiofs = false;
  bool rsync = false;
  bool larger_disk = false;
  std::set<std::string> architectures;
  std::map<std::string, bool> pools;  // True for one that vprov would create.
  std::vector<MachineCards> machines;

  void add(const MachineSpec& spec, const fs::path& root) {
    const auto config = read_config(spec, root);
    if (machines.empty()) daemon = config.daemon;
    if (config.emulator.empty()) architectures.insert(config.architecture);
    larger_disk |= config.root_size != 0;
    kvm |= config.driver == "kvm";
    virtiofs |= config.has_virtiofs();
    rsync |= !config.copied_folders.empty();
    pools[config.pool] |= config.pool == "default" || !config.pool_path.empty();
    for (const auto& disk : config.disks) {
      if (!disk.pool.empty()) pools[disk.pool] |= disk.pool == "default";
    }
    machines.push_back({spec.name, config.cards});
  }
};

Connection reach_daemon(const Daemon& daemon) {
  try {
    return Connection(daemon);
  } catch (const Error&) {
    if (daemon.is_remote() || !locate_program("libvirtd").empty() || !locate_program("virtqemud").empty())
      throw;
    throw Error("libvirt's daemon is not installed",
                install_hint({"libvirt-daemon-system", qemu_package("")}));
  }
}

std::string describe_daemon(const Connection& connection, const std::set<std::string>& architectures) {
  for (const auto& architecture : architectures) require_driver(connection, "qemu", architecture, {});
  require_versions(connection);
  const auto version = connection.version();
  return fmt::format("version {}.{} at {}", version / 1'000'000, version / 1000 % 1000,
                     connection.daemon().uri);
}

std::string describe_kvm(const Connection& connection) {
  if (!look_at_host(connection).has_kvm) {
    throw Error("/dev/kvm does not exist",
                "Turn virtualisation on in the firmware, and run `sudo modprobe kvm_intel` (or kvm_amd). "
                "Or emulate, with libvirt.driver = \"qemu\".");
  }
  require_driver(connection, "kvm", "", {});
  if (was_kvm_found_broken()) throw Error("it does not work on this host", kvm_hint);
  return "offered by libvirt";
}

// Only a box can tell whether it is needed, so the lack of it is no problem yet.
std::string describe_uefi(const Connection& connection) {
  Config host{.daemon = connection.daemon()};
  host.machine_type = host.is_arm() ? "virt" : "q35";
  try {
    require_uefi(connection, host);
    return "offered by libvirt";
  } catch (const Error& error) {
    return "not found, and some boxes need it. " + error.problems().front().hint;
  }
}

std::string describe_virtiofsd() {
  if (auto program = find_virtiofsd(); !program.empty()) return program;
  throw Error("not installed, so synced folders can only be copied", install_hint({"virtiofsd"}));
}

std::string describe_pool(const Connection& connection, const std::string& name, bool may_create) {
  const auto virsh = "virsh -c " + shell_quote(connection.daemon().uri);
  const PoolHandle pool(if_present(virStoragePoolLookupByName(connection, name.c_str()), "look for a pool"));
  if (!pool && may_create) return fmt::format("'{}' will be created", name);
  if (!pool) {
    throw Error(fmt::format("libvirt has no storage pool '{}'", name),
                fmt::format("Create it: {0} pool-define-as {1} dir --target {2} && "
                            "{0} pool-build {1}",
                            virsh, shell_quote(name),
                            shell_quote((libvirt_data_folder(connection.daemon()) / name).string())));
  }
  virStoragePoolInfo info{};
  checked(virStoragePoolGetInfo(pool.get(), &info), "measure a storage pool");
  if (info.state == VIR_STORAGE_POOL_INACTIVE) return fmt::format("'{}' will be started", name);
  if (const auto gibibytes = info.available >> 30; gibibytes > 0) {
    return fmt::format("'{}' has {} GiB free", name, gibibytes);
  }
  throw Error(fmt::format("'{}' has only {} MiB free", name, info.available >> 20),
              fmt::format("Free some space, as with `vprov box prune`, and run: "
                          "{} pool-refresh {}",
                          virsh, shell_quote(name)));
}

std::string describe_subnets(const Connection& connection, const Owner& owner,
                             std::vector<MachineCards>& machines) {
  SilentTask task({});
  // The networks that it designs must carry some project's mark.
  networks_on(connection, owner.id.empty() ? "new" : owner.id, task)->check(machines);
  return "no clash";
}

void check_remote_host(const Connection& connection, std::vector<Diagnostic>& diagnostics) {
  const auto& host = *connection.remote_host();
  diagnostics.push_back(run_check("forwarding", [&]() -> std::string {
    if (!connection.daemon().proxy_command.empty()) return "left to proxy_command";
    require_forwarding(host, "localhost:22", {});
    return "allowed by " + host.name();
  }));
  const auto programs = look_at_host(connection).programs;
  for (const auto& [program, package] :
       {std::pair{"dnsmasq", "dnsmasq-base"}, {"flock", "util-linux"}, {"virsh", "libvirt-clients"}}) {
    const bool is_there = programs.contains(program);
    diagnostics.push_back({program, (is_there ? "on " : "not installed on ") + connection.daemon().host,
                           is_there ? "" : host_install_hint(connection, {package})});
  }
}

}  // namespace

std::vector<Diagnostic> diagnose_host(const Owner& owner, const std::vector<const MachineSpec*>& machines) {
  HostRequirements needs;
  for (const auto* machine : machines) needs.add(*machine, owner.root);
  if (machines.empty()) {
    needs.add({.name = "default", .provider = "libvirt", .folders = {{owner.root, "/vagrant"}}}, owner.root);
  }

  const bool is_system = needs.daemon.kind == Daemon::Kind::system;
  std::optional<Connection> daemon;
  std::vector diagnostics{run_check("engine", [&] {
    daemon = reach_daemon(selected_daemon(machines.empty() ? MachineSpec{} : *machines.front()));
    return describe_daemon(*daemon, needs.architectures);
  })};
  if (diagnostics.front().remedy.empty()) {
    if (needs.kvm) diagnostics.push_back(run_check("KVM", [&] { return describe_kvm(*daemon); }));
    for (const auto& pool : needs.pools) {
      diagnostics.push_back(
          run_check("pool", [&] { return describe_pool(*daemon, pool.first, pool.second); }));
    }
    diagnostics.push_back(
        run_check("subnets", [&] { return describe_subnets(*daemon, owner, needs.machines); }));
    if (needs.daemon.is_remote()) check_remote_host(*daemon, diagnostics);
    if (is_system)
      diagnostics.push_back(run_check("firewall", [&] { return describe_firewall(daemon->version()); }));
    diagnostics.push_back({"UEFI", describe_uefi(*daemon)});
  }
  if (needs.virtiofs && !needs.daemon.is_remote())
    diagnostics.push_back(run_check("virtiofsd", describe_virtiofsd));
  if (is_system) diagnostics.push_back(check_program("dnsmasq", "dnsmasq-base"));
  diagnostics.push_back(check_program("ssh", "openssh-client"));
  if (needs.rsync) diagnostics.push_back(check_program("rsync", "rsync"));
  if (needs.larger_disk) diagnostics.push_back(check_program("sfdisk", "fdisk"));
  return diagnostics;
}

}  // namespace vprov::libvirt
