#include <fmt/core.h>

#include <atomic>

#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/network_plan.h"
#include "config/objects.h"
#include "config/pod_status.h"
#include "engine/diagnostics.h"
#include "engine/machine.h"
#include "engine/node_disks.h"
#include "sdk/faults/helper.h"
#include "sdk/ssh/forwards.h"

namespace vprov::kubernetes {
namespace {

// A machine in another cluster or namespace only seems to be gone.
void require_home(const Instance& machine, const Site& site) {
  const auto& home = member(machine.notes, "/home");
  if (home.is_null()) return;
  const auto here = site.address();
  const bool is_elsewhere =
      home.at("server") != here.at("server") || home.at("namespace") != here.at("namespace");
  const bool has_authorities = !text_at(home, "/authority").empty() && !text_at(here, "/authority").empty();
  if (!is_elsewhere && (!has_authorities || home.at("authority") == here.at("authority"))) return;
  throw Error(fmt::format("'{}' was created on Kubernetes in {}, but {} is now selected", machine.spec.name,
                          describe_site(home),
                          is_elsewhere ? describe_site(here) : "another cluster at that address"),
              fmt::format("Select the context '{}' with that namespace again, in the kubeconfig or the "
                          "provider block. If that cluster is gone for good, "
                          "remove .vagrant/vprov/id to start afresh.",
                          text_at(home, "/context")));
}

class KubernetesProvider : public Provider, private NetworkFaults {
 public:
  explicit KubernetesProvider(Owner owner) : owner_(std::move(owner)) {}

  void check(const MachineSpec& spec, Findings& findings) const override {
    read_pod_settings(spec, findings);
  }

  Traits traits(const MachineSpec& spec) const override {
    return {.box_as_image = runs_its_box(spec),
            .rsync_user = read_pod_settings(spec).rsync_user(),
            .private_networks = true,
            .forwarded_ports = true,
            .synced_folders = true};
  }

  Change compare(const MachineSpec& existing, const MachineSpec& wanted) const override {
    const auto before = read_pod_settings(existing);
    const auto after = read_pod_settings(wanted);
    if (before.disk_identity() != after.disk_identity()) return Change::rebuild;
    return before.pod_identity() == after.pod_identity() ? Change::none : Change::reload;
  }

  std::vector<Diagnostic> diagnose(const std::vector<const MachineSpec*>& machines) override {
    return diagnose_cluster(sites_, machines);
  }

  std::vector<Observed> observe(const std::vector<const Instance*>& machines) override {
    if (owner_.id.empty()) return std::vector<Observed>(machines.size());
    // vprov asks so around each step, and while it runs. The watch answers without a request.
    if (has_observed_.exchange(true) && machines.size() == 1) {
      const auto& machine = *machines.front();
      const auto pod = sites_.of(machine).watched_pod(text_at(machine.notes, "/pod"));
      if (status_of(pod).state == PodStatus::State::running) return {observed_as(machine, {}, pod)};
    }
    std::map<Site*, std::map<std::string, Json>> claims;
    std::map<Site*, std::map<std::string, Json>> pods;
    std::vector<Observed> states;
    for (const auto* machine : machines) {
      auto& site = sites_.of(*machine);
      try {
        if (!claims.contains(&site)) {
          claims[&site] = site.list(claim_resource, {});
          pods[&site] = site.list("pods", {});
        }
      } catch (const Error&) {
        require_home(*machine, site);
        throw;
      }
      const auto name = name_of(*machine);
      const auto& claim = claims[&site][name];
      // Its own claim proves the cluster, even at a new address.
      if (member(machine->notes, "/claim") != uid_of(claim)) require_home(*machine, site);
      states.push_back(observed_as(*machine, claim, pods[&site][name]));
    }
    return states;
  }

  void set_up_networks(const std::vector<Instance*>& machines, Task& task) override {
    network_.set_up(machines, task);
    std::map<std::string, Instance*> outdated;
    std::vector<std::string> names;
    for (auto* machine : network_.outdated(machines, task))
      outdated[names.emplace_back(machine->spec.name)] = machine;
    for_each_machine(names, [&](const std::string& name) {
      auto& machine = *outdated.at(name);
      const auto wiring = network_.wiring(machine);
      PodGuest(sessions_of(machine), machine.spec).set_up(wiring, task.stop());
      machine.notes["wired"] = hex_digest(agent::pack(wiring));
    });
  }

  void tear_down_networks(const std::vector<const Instance*>& machines, Task& task) override {
    if (!owner_.id.empty()) network_.tear_down(machines, task);
  }

  void create(Instance& machine, Task& task) override {
    PodStartup(sites_.of(machine), machine, sessions_of(machine), task).create();
  }

  Power start(Instance& machine, Task& task) override {
    PodStartup(sites_.of(machine), machine, sessions_of(machine), task).start(network_, owner_.root);
    return Power::running;
  }

  // A pod that is pending or has ended would have the old settings.
  void reconfigure(Instance& machine, const MachineSpec& wanted, Task& task) override {
    halt(machine, Halt::graceful, task);
    machine.spec = wanted;
  }

  void halt(const Instance& machine, Halt how, Task& task) override {
    ssh::Forwards::stop(machine.folder);
    sessions_of(machine)->close();
    remove_pod(sites_.of(machine), name_of(machine), read_pod_settings(machine.spec), how, task);
  }

  void destroy(const Instance& machine, Task& task) override {
    auto& site = sites_.of(machine);
    const auto name = name_of(machine);
    halt(machine, Halt::forced, task);
    site.remove_and_wait(claim_resource, name, Seconds(90), task);
    if (machine.notes.contains("on_node")) {
      remove_node_disks(
          site, [&](const std::string& claim) { return claim == name; }, task);
    }
  }

  std::unique_ptr<Guest> connect(const Instance& machine) override {
    return std::make_unique<PodGuest>(sessions_of(machine), machine.spec);
  }

  std::optional<SshAccess> ssh_access(const Instance& /*machine*/) override { return std::nullopt; }
  std::vector<ForwardedPort> ports(const Instance& machine) override {
    return ssh::Forwards::list(machine.folder);
  }
  NetworkFaults* network_faults() override { return this; }

 private:
  NetworkIdentity identify(const Instance& machine) override { return network_identity(owner_.id, machine); }

  void apply(const Instance& machine, const std::vector<FaultyLink>& links, Task& task) override {
    faults::apply_in_guest(*connect(machine), identify(machine), links, task);
  }

  std::string name_of(const Instance& machine) const { return object_name(owner_.id, machine.spec.name); }

  std::shared_ptr<SessionPool> sessions_of(const Instance& machine) {
    auto& api = sites_.of(machine).api();
    const std::scoped_lock lock(mutex_);
    auto& sessions = sessions_[{&api, machine.spec.name}];
    if (!sessions) sessions = std::make_shared<SessionPool>(api, name_of(machine));
    return sessions;
  }

  Owner owner_;
  Sites sites_{owner_.id};
  ProjectNetwork network_{owner_, sites_};
  std::atomic<bool> has_observed_ = false;
  std::mutex mutex_;
  std::map<std::pair<Api*, std::string>, std::shared_ptr<SessionPool>> sessions_;
};

}  // namespace
}  // namespace vprov::kubernetes

VPROV_PROVIDER(vprov::kubernetes::KubernetesProvider)
