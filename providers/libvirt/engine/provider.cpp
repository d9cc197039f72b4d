#include "sdk/provider.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/workers.h"
#include "config/daemon/selection.h"
#include "config/names.h"
#include "engine/diagnostics.h"
#include "engine/machine/machine.h"
#include "engine/net/faults.h"
#include "engine/net/networks.h"
#include "engine/snapshots/box_maker.h"
#include "engine/snapshots/memory.h"
#include "engine/snapshots/snapshots.h"
#include "engine/storage/box_copies.h"
#include "engine/storage/box_volumes.h"
#include "engine/storage/stage_images.h"
#include "sdk/silent_task.h"
#include "sdk/ssh/forwards.h"

namespace vprov::libvirt {
namespace {

// Settings without their lines, which change as a file is edited.
Json without_lines(const Settings& settings) {
  Json plain = Json::array();
  std::map<std::string, Json> values;
  for (const auto& setting : settings.values) values[setting.name] = setting.value;
  plain.push_back(values);
  for (const auto& call : settings.calls) plain.push_back({call.name, call.arguments, call.keywords});
  return plain;
}

// All that takes effect when a machine boots.
Json boot_settings_of(const MachineSpec& spec) {
  auto block = spec.settings_for("libvirt");
  std::erase_if(block.values, [](const Setting& setting) { return is_about_daemon(setting.name); });
  Json all{spec.vm.text("hostname"), without_lines(block), without_lines(spec.settings_for("virtualbox"))};
  all.push_back(without_lines({.calls = spec.vm.calls}));
  for (const auto& network : spec.networks) all.push_back({network.type, without_lines(network.options)});
  for (const auto& disk : spec.disks) all.push_back({disk.type, without_lines(disk.options)});
  for (const auto& folder : spec.folders) {
    all.push_back({folder.host, folder.guest, without_lines(folder.options)});
  }
  return all;
}

bool is_placed(const Instance* machine) {
  return !Notes::uri_of(*machine).empty();
}

class LibvirtProvider final : public Provider {
 public:
  explicit LibvirtProvider(Owner owner) : owner_(std::move(owner)) {}

  void check(const MachineSpec& spec, Findings& findings) const override {
    read_config(spec, owner_.root, findings);
    ssh::check(spec, owner_.root, findings);
  }

  Traits traits(const MachineSpec& spec) const override {
    const bool has_box = spec.vm.find("box") != nullptr || !config_of(spec).boxless;
    return {.needs_box = has_box,
            .has_guest = has_box,
            .suspend = true,
            .private_networks = true,
            .forwarded_ports = has_box,
            .synced_folders = has_box,
            .cloud_init = true,
            .stopped_word = "shutoff"};
  }

  Change compare(const MachineSpec& existing, const MachineSpec& wanted) const override {
    const auto before = config_of(existing);
    const auto after = config_of(wanted);
    if (existing.vm.text("box") != wanted.vm.text("box") || before.pool != after.pool ||
        before.architecture != after.architecture) {
      return Change::rebuild;
    }
    return boot_settings_of(existing) == boot_settings_of(wanted) ? Change::none : Change::reload;
  }

  std::vector<Diagnostic> diagnose(const std::vector<const MachineSpec*>& machines) override {
    return diagnose_host(owner_, machines);
  }

  std::vector<Observed> observe(const std::vector<const Instance*>& machines) override {
    std::vector<Observed> states;
    SilentTask task({});
    for (const auto* machine : machines) {
      const auto& daemon = daemons_.connect(*machine);
      const auto domain = Domain::find(daemon, owner_.id, machine->spec.name);
      auto& state = states.emplace_back(domain ? domain->observe() : Observed{});
      if (state.power != Power::running) continue;
      const auto config = config_of(machine->spec);
      networks_on(daemon, owner_.id, task)->mend(*domain, *machine, config);
      state.restarted = needs_start(*machine, *domain, config);
    }
    return states;
  }

  void set_up_networks(const std::vector<Instance*>& machines, Task& task) override {
    if (machines.empty()) return;
    const auto common = common_daemon(machines);
    const auto& uri = common.uri;
    std::vector<MachineCards> cards;
    cards.reserve(machines.size());
    for (const auto* machine : machines) {
      cards.push_back({machine->spec.name, config_of(machine->spec).cards, Notes::of(*machine).attachments});
      // An imported machine has only the address that it had elsewhere.
      if (auto& own = cards.back();
          own.attachments.empty() && own.cards.size() == 1 && !machine->address.empty()) {
        own.attachments = {{.network = project_network_name(owner_.id, own.cards[0].network.label),
                            .address = machine->address}};
      }
    }
    const auto& daemon = daemons_.connect(common);
    if (std::ranges::none_of(machines, is_placed)) leave_other_daemon(common, task);
    if (!machines.front()->spec.scratch) require_no_twin(daemon, task);
    if (!fs::exists(uri_file()) || read_file(uri_file()) != uri) write_atomically(uri_file(), uri);
    networks_on(daemon, owner_.id, task)->set_up(cards);
    for (std::size_t index = 0; auto* machine : machines) {
      const auto& planned = cards[index++];
      auto notes = Notes::of(*machine);
      notes.uri = uri;
      notes.attachments = planned.attachments;
      notes.store_in(*machine);
      machine->address = planned.cluster_address();
      machine->addresses = planned.addresses();
    }
  }

  void tear_down_networks(const std::vector<const Instance*>& machines, Task& task) override {
    if (!fs::exists(uri_file())) return;
    const auto& daemon = daemons_.reconnect(read_file(uri_file()));
    std::set<std::string> names;
    for (const auto* machine : machines) names.insert(machine->spec.name);
    networks_on(daemon, owner_.id, task)->tear_down(names);
    remove_unused_shared_disks(daemon, owner_.id);
    remove_forgotten_box_volumes(daemon, task);
    if (machines.empty()) fs::remove(uri_file());
  }

  void create(Instance& machine, Task& task) override {
    change(machine, task, [](Machine& it) { it.create(); });
  }

  Power start(Instance& machine, Task& task) override {
    change(machine, task, [](Machine& it) { it.start(Machine::Folders::copy); });
    return Power::running;
  }

  void reconfigure(Instance& machine, const MachineSpec& wanted, Task& task) override {
    auto changed = machine;
    changed.spec = wanted;
    if (PendingMemory::of(machine))
      task.say("its settings have changed since the snapshot, so it boots afresh");
    PendingMemory::discard(machine);
    change(changed, task, [](Machine& it) { it.define(); });
    machine = std::move(changed);
  }

  void halt(const Instance& machine, Halt how, Task& task) override { open(machine, task).halt(how); }
  void suspend(const Instance& machine, Task& task) override { open(machine, task).suspend(); }

  void destroy(const Instance& machine, Task& task) override {
    if (!is_placed(&machine)) return;
    remove_box_maker(daemons_, owner_, machine, task);
    open(machine, task).destroy();
  }

  // Copying the folders again would undo what earlier steps did in them.
  void reboot(Instance& machine, Task& task) override {
    halt(machine, Halt::graceful, task);
    change(machine, task, [](Machine& it) { it.start(Machine::Folders::leave); });
  }

  std::unique_ptr<Guest> connect(const Instance& machine) override {
    return ssh::connect(ssh_target(machine, daemons_.of(machine), owner_.root));
  }

  std::optional<SshAccess> ssh_access(const Instance& machine) override {
    return ssh_target(machine, daemons_.of(machine), owner_.root).access;
  }

  std::vector<ForwardedPort> ports(const Instance& machine) override {
    return ssh::Forwards::list(machine.folder);
  }

  void forget_box(const std::string& box_id, Task& task) override {
    forget_box_copies(box_id, [&](const Daemon& daemon) {
      const auto& connection = daemons_.reconnect(daemon.uri);
      forget_box_volumes(connection, box_id, task);
      remove_forgotten_box_volumes(connection, task);
    });
  }

  NetworkFaults* network_faults() override { return &faults_; }
  Snapshots* snapshots() override { return &snapshots_; }
  StageImages* stage_images() override { return &cached_; }

 private:
  Config config_of(const MachineSpec& spec) const { return read_config(spec, owner_.root); }

  // For tear_down_networks(), which may come when no machine is left to say.
  fs::path uri_file() const { return owner_.folder / "libvirt-uri"; }

  // An `up` that was cut short may have left networks on a daemon to which no machine belongs yet.
  void leave_other_daemon(const Daemon& chosen, Task& task) {
    if (!fs::exists(uri_file())) return;
    const auto former = Daemon::at(read_file(uri_file())).name();
    if (former == chosen.name()) return;
    const auto problems = problems_of([&] { tear_down_networks({}, task); });
    if (task.stop().stop_requested()) throw Cancelled();
    for (const auto& problem : problems) {
      task.warn(fmt::format("networks of this project may be left at {}: {}", former, problem.what));
    }
    fs::remove(uri_file());
  }

  // A folder that is copied to another workstation keeps its id. Each would take the other's things for
  // leftovers, even if their machines have different names or are yet to be made.
  void require_no_twin(const Connection& daemon, Task& task) const {
    if (!daemon.daemon().is_remote() || fs::exists(uri_file())) return;
    if (!networks_on(daemon, owner_.id, task)->has_claims()) return;
    throw Error(fmt::format("another copy of this project has machines on {}", daemon.daemon().name()),
                "Run vprov where they were created, or remove .vagrant/vprov/id here to start afresh.");
  }

  // New machines join those that the project has.
  Daemon common_daemon(const std::vector<Instance*>& machines) {
    const auto placed = std::ranges::find_if(machines, is_placed);
    const auto& first = **(placed == machines.end() ? machines.begin() : placed);
    auto common = daemons_.of(first);
    if (std::ranges::all_of(machines, is_placed)) return common;
    const auto selected = daemon_with(first, {}).name();
    for (const auto* machine : machines) {
      if (is_placed(machine) || daemons_.of(*machine).name() == selected) continue;
      throw Error(machine->spec.settings_for("libvirt").where,
                  fmt::format("the machine '{}' selects {}, but '{}' belongs to {}", machine->spec.name,
                              daemons_.of(*machine).name(), first.spec.name, common.name()),
                  "Give all of a project's machines the same daemon.");
    }
    return common;
  }

  Machine open(const Instance& machine, Task& task) { return {daemons_, owner_, machine, task}; }

  // Keeps what `action` has learnt about the machine, even if it then fails.
  void change(Instance& machine, Task& task, const std::function<void(Machine&)>& action) {
    auto opened = open(machine, task);
    try {
      action(opened);
    } catch (...) {
      opened.notes().store_in(machine);
      throw;
    }
    opened.notes().store_in(machine);
  }

  Owner owner_;
  Daemons daemons_;
  GuestFaults faults_{*this};
  CachedVolumes cached_{owner_, *this, daemons_};
  VolumeSnapshots snapshots_{owner_, daemons_};
};

}  // namespace
}  // namespace vprov::libvirt

VPROV_PROVIDER(vprov::libvirt::LibvirtProvider)
