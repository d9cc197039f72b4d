#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "config/env_file.h"
#include "engine/api/pending_creations.h"
#include "engine/container_state.h"
#include "engine/diagnostics.h"
#include "engine/exec/guests.h"
#include "engine/guest_tracker.h"
#include "engine/input_digests.h"
#include "engine/limits.h"
#include "engine/net/faults.h"
#include "engine/net/networks.h"
#include "engine/remote/remote_machines.h"
#include "engine/storage/etc_files.h"
#include "engine/storage/snapshots.h"
#include "engine/storage/stage_images.h"
#include "sdk/container/settings.h"
#include "sdk/ssh/ssh.h"

namespace vprov::docker {
namespace {

class DockerProvider : public Provider {
 public:
  explicit DockerProvider(Owner owner) : owner_(std::move(owner)) {}

  void check(const MachineSpec& spec, Findings& findings) const override {
    follow_alias(spec);
    const auto container_spec = read_container_spec(spec, owner_.root, findings);
    if (container_spec.has_ssh) ssh::check(spec, owner_.root, findings);
    findings.attempt([&] { read_env_files(container_spec, owner_.root); });
    const auto& source = container_spec.source;
    if (source.build_dir.empty()) return;
    const bool file_in_args = std::ranges::any_of(source.build_args, [](const std::string& word) {
      return word.starts_with("-f") || word.starts_with("--file");
    });
    const auto needed =
        file_in_args ? expand_path(source.build_dir, owner_.root) : dockerfile_of(source, owner_.root);
    if (!fs::exists(needed)) {
      findings.error({fmt::format("cannot build the image: {} does not exist", needed.string()), source.where,
                      "`build_dir` is relative to the Vagrantfile, and `dockerfile` to `build_dir`."});
    }
  }

  Traits traits(const MachineSpec& spec) const override {
    const auto container_spec = read_container_spec(spec, owner_.root);
    return {.may_exit = !container_spec.remains_running,
            .mounts_hosts_file = container_spec.mounts_hosts_file,
            .box_as_image = container::names_only_a_box(spec),
            .suspend = true,
            .private_networks = true,
            .forwarded_ports = true,
            .synced_folders = true};
  }

  Change compare(const MachineSpec& existing, const MachineSpec& wanted) const override {
    const auto before = read_container_spec(existing, owner_.root);
    const auto after = read_container_spec(wanted, owner_.root);
    if (before.source.identity() != after.source.identity() || before.systemd != after.systemd) {
      return Change::rebuild;
    }
    const InputDigests digests(owner_, existing.name);
    if (digests.dockerfile_changed(after.source)) return Change::rebuild;
    if (digests.env_files_changed(after) || remote_.is_outdated(existing, noted_engine()))
      return Change::reload;
    return before.identity() == after.identity() ? Change::none : Change::reload;
  }

  std::vector<Diagnostic> diagnose(const std::vector<const MachineSpec*>& machines) override {
    for (const auto* spec : machines) follow_alias(*spec);
    return diagnose_engine(*engine_, owner_, machines);
  }

  std::vector<Observed> observe(const std::vector<const Instance*>& machines) override {
    for (const auto* machine : machines) follow_alias(machine->spec);
    const auto containers = containers_of(machines);
    std::vector<Observed> states;
    for (const auto* machine : machines) {
      const auto found = containers.find(machine->spec.name);
      if (found == containers.end()) {
        require_same_engine(*machine);
        states.emplace_back();
        continue;
      }
      states.push_back(observed_as(*machine, found->second));
      states.back().restarted |= remote_.lacks_ports(*machine, found->second);
    }
    return states;
  }

  void set_up_networks(const std::vector<Instance*>& machines, Task& task) override {
    if (machines.empty()) return;
    note_engine(task);
    await_creations(*engine_, owner_, task);
    std::vector<ContainerSpec> container_specs;
    for (const auto* machine : machines) {
      container_specs.push_back(read_container_spec(machine->spec, owner_.root));
      ports_.reserve(*machine, container_specs.back());
    }
    for (const auto* changed : assign_addresses(*engine_, owner_, machines, container_specs, task)) {
      const auto container = containers_.find(changed->spec.name);
      if (container && container->power != Power::stopped) {
        containers_.wire(*container, attachments_of(*changed));
      }
    }
  }

  void tear_down_networks(const std::vector<const Instance*>& machines, Task& task) override {
    if (owner_.id.empty()) return;
    await_creations(*engine_, owner_, task);
    std::vector<std::string> needed;
    for (const auto* machine : machines) {
      for (const auto& attachment : attachments_of(*machine)) needed.push_back(attachment.network);
    }
    Networks(*engine_, owner_).tear_down(needed, task);
    images_.release();
    if (machines.empty()) fs::remove(engine_note());
  }

  void create(Instance& machine, Task& task) override {
    machine.notes["engine"] = engine_identity();
    if (const auto id = remote_engine_id(); !id.empty()) machine.notes["engine_id"] = id;
    remote_.note_new_container(machine);
    if (const auto left = containers_.find(machine.spec.name)) {
      // One that has ever run may hold the user's work.
      if (text_at(left->listing, "/State") != "created" || left->origin.generation > 0) return;
      containers_.remove(machine.spec.name);
    }
    const auto container_spec = read_container_spec(machine.spec, owner_.root);
    InputDigests(owner_, machine.spec.name).note_dockerfile(container_spec.source);
    machine.image ? cached_.create(machine, container_spec, task)
                  : factory_.create(machine, container_spec, task);
  }

  Power start(Instance& machine, Task& task) override {
    const auto breaks = engine_->breaks();
    const auto power = remote_.start(machine, startup_, task);
    engine_->require_no_break_since(breaks);  // Parts of the set-up are left out if the guest is silent.
    return power;
  }

  void reconfigure(Instance& machine, const MachineSpec& wanted, Task& task) override {
    factory_.replace(machine, read_container_spec(wanted, owner_.root), task);
    remote_.announce_upgrade(machine, task);
    remote_.note_new_container(machine);
    machine.spec = wanted;
  }

  void halt(const Instance& machine, Halt how, Task& task) override {
    disconnect(machine);
    faults_.clean_up(machine, task);
    const auto container = containers_.find(machine.spec.name);
    if (!container) return;
    if (engine_->is_podman())
      EtcFiles(machine, *container, engine_->inspect(container->path() + "/json")).read(*engine_);
    const auto seconds =
        how == Halt::forced ? 0 : read_container_spec(machine.spec, owner_.root).stop_timeout;
    const Request stop{.method = "POST",
                       .path = fmt::format("{}/stop?t={}", container->path(), seconds),
                       .stop = task.stop()};
    // Podman 4 can try to clean up before it has noticed the end of a container that it has killed.
    if (!engine_->is_podman() || !engine_->send(stop).ok()) engine_->require("stop the container", stop);
    remote_.after_halt(machine, *container, task);
  }

  void suspend(const Instance& machine, Task& /*task*/) override {
    disconnect(machine);
    const auto container = containers_.get(machine.spec.name);
    if (container.power == Power::running) containers_.pause(container);
  }

  void destroy(const Instance& machine, Task& task) override {
    disconnect(machine);
    await_creations(*engine_, owner_, task);
    faults_.clean_up(machine, task);
    remote_.before_destroy(machine);
    Copier::remove_all(*engine_, owner_, machine);
    for (const auto& volume : containers_.remove(machine.spec.name)) {
      task.say("keeping the named volume " + volume);
    }
    snapshots_.remove_copies(machine, {});
    InputDigests(owner_, machine.spec.name).remove();
  }

  bool fetch_copies(const Instance& machine, Task& task) override {
    return copies_.fetch(machine, images_, task);
  }

  std::unique_ptr<Guest> connect(const Instance& machine) override {
    const auto container = containers_.get(machine.spec.name);
    auto guest = startup_.take_guest(machine, container.id);
    if (is_reached_over_ssh(machine.spec)) {
      auto remote = ssh::connect({machine, reach_sshd(machine, container), owner_.root});
      guest = machine.notes.value("sudo", true) ? std::move(remote)
                                                : with_other_root(std::move(remote), std::move(guest));
    }
    return tracker_.track(machine, container, std::move(guest));
  }

  std::optional<SshAccess> ssh_access(const Instance& machine) override {
    if (!is_reached_over_ssh(machine.spec)) return std::nullopt;
    return reach_sshd(machine, containers_.get(machine.spec.name));
  }

  std::vector<ForwardedPort> ports(const Instance& machine) override {
    return forwarded_ports(machine, containers_.get(machine.spec.name));
  }

  NetworkFaults* network_faults() override { return &faults_; }
  Snapshots* snapshots() override { return &snapshots_; }
  StageImages* stage_images() override { return &cached_; }

 private:
  void disconnect(const Instance& machine) {
    tracker_.forget(machine);
    if (is_reached_over_ssh(machine.spec)) ssh::disconnect(machine);
  }

  SshAccess reach_sshd(const Instance& machine, const Container& container) {
    remote_.reopen_ports(machine, container);
    return sshd_of(*engine_, machine, container);
  }

  std::string engine_identity() { return engine_->endpoint().identity(); }

  // A host's name may come to mean another host. Podman makes up an id for each answer.
  std::string remote_engine_id() {
    return engine_->endpoint().is_local() || engine_->is_podman() ? "" : text_at(engine_->info(), "/ID");
  }

  void follow_alias(const MachineSpec& spec) const {
    if (spec.providers.contains("podman")) engine_->prefer_podman();
  }

  // It names the engine for as long as the project has something there, since a host may have several.
  fs::path engine_note() const { return owner_.folder / "engine"; }
  std::string noted_engine() const {
    return !owner_.id.empty() && fs::exists(engine_note()) ? read_file(engine_note()) : "";
  }

  void note_engine(Task& task) {
    if (!noted_engine().empty()) return;
    write_atomically(engine_note(), engine_identity());
    if (engine_->is_rootless()) task.warn(describe_rootless(*engine_));
  }

  // If the wrong engine is selected, it does not matter whether that one answers.
  std::map<std::string, Container> containers_of(const std::vector<const Instance*>& machines) {
    try {
      return containers_.all();
    } catch (const Error& error) {
      const auto selected = engine_->choose_endpoint().identity();
      for (const auto* machine : machines) require_home(*machine, selected, error.problems());
      throw;
    }
  }

  static void require_home(const Instance& machine, const std::string& selected,
                           std::vector<Problem> others = {}) {
    const auto home = text_at(machine.notes, "/engine");
    if (home.empty() || home == selected) return;
    others.push_back({fmt::format("'{}' was created on the Docker engine at {}, not at {}", machine.spec.name,
                                  home, selected),
                      {},
                      fmt::format("Run the command with DOCKER_HOST={}.", home)});
    throw Error(std::move(others));
  }

  // A container on another engine only seems to be gone.
  void require_same_engine(const Instance& machine) {
    if (!machine.notes.contains("engine")) return;
    require_home(machine, engine_identity());
    const auto id = text_at(machine.notes, "/engine_id");
    if (id.empty() || id == remote_engine_id()) return;
    throw Error(
        fmt::format("'{}' was created on the Docker engine at {}, but another engine answers there now",
                    machine.spec.name, engine_identity()),
        "Let that address lead to its host again. If that engine is gone for good, remove "
        ".vagrant/vprov/id to start afresh.");
  }

  Owner owner_;
  std::shared_ptr<Engine> engine_ = std::make_shared<Engine>(noted_engine());
  Containers containers_{*engine_, owner_};
  Images images_{*engine_, owner_};
  HostPorts ports_;
  FolderCopies copies_{engine_, owner_};
  ContainerFactory factory_{*engine_, owner_, images_, ports_, copies_};
  Startup startup_{engine_, owner_, factory_, ports_};
  RemoteMachines remote_{engine_, owner_, copies_};
  ContainerFaults faults_{*engine_, owner_};
  GuestTracker tracker_{engine_};
  ContainerSnapshots snapshots_{engine_, owner_, images_, factory_};
  CachedContainers cached_{engine_, owner_, images_, factory_, *this, [this] { return engine_identity(); }};
};

}  // namespace
}  // namespace vprov::docker

VPROV_PROVIDER(vprov::docker::DockerProvider)
