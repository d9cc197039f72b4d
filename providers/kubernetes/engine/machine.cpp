#include "engine/machine.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/masking/secrets.h"
#include "base/streams/tail.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/network_plan.h"
#include "config/node_volumes.h"
#include "config/objects.h"
#include "engine/node_disks.h"
#include "engine/pod_wait.h"
#include "sdk/container/systemd.h"
#include "sdk/folders/copied_folders.h"
#include "sdk/folders/rsync_guest.h"
#include "sdk/modules.h"
#include "sdk/ssh/forwards.h"

namespace vprov::kubernetes {
namespace {

// A machine without the note keeps its copies where 0.3.0 has put them.
std::string place_of_copy(const Instance& machine, const FolderSpec& folder) {
  return machine.notes.value("copies", "/var/lib/vprov/folders") + "/" +
         hex_digest(folder.host + '\0' + folder.guest).substr(0, 12);
}

Program forwarder_for(Site& site, const std::string& pod, const Instance& machine,
                      const ssh::Forwards& forwards) {
  const auto& context = site.api().context();
  const auto files = kubeconfig_files();
  Program program{
      .argv = {library_folder() / "providers/kubernetes-forward", context.name, context.name_space, pod},
      .env = {{"KUBECONFIG", join({files.begin(), files.end()}, ":")}}};
  for (const auto& [port, host] : forwards.ports()) {
    program.argv.insert(program.argv.end(),
                        {port.host_address, std::to_string(host), std::to_string(port.guest),
                         port.guest_address.empty() ? machine.address + " 127.0.0.1" : port.guest_address});
  }
  return program;
}

}  // namespace

Observed observed_as(const Instance& machine, const Json& claim, const Json& pod) {
  const auto status = status_of(pod);
  if (status.state == PodStatus::State::running) {
    const bool lacks_ports =
        !ssh::Forwards::are_up(machine.folder) && !read_pod_settings(machine.spec).ports.empty();
    return {Power::running, "running", lacks_ports || uid_of(pod) != text_at(machine.notes, "/pod")};
  }
  const bool is_another = machine.notes.contains("claim") && machine.notes["claim"] != uid_of(claim);
  if (claim.is_null() || is_another || member(claim, "/status/phase") == "Lost" ||
      machine.notes.contains("lost") || !member(claim, "/metadata/deletionTimestamp").is_null()) {
    return {};
  }
  return {Power::stopped, member(pod, "/status/phase") == "Pending" ? "pending" : "stopped"};
}

void remove_pod(Site& site, const std::string& name, const PodSettings& settings, Halt how, Task& task) {
  // With 0 it would vanish from the API while it still runs.
  const auto options = how == Halt::forced ? Json{{"gracePeriodSeconds", 1}} : Json::object();
  site.remove_and_wait("pods", name, Seconds(settings.halt_timeout + 90), task, options);
}

PodStartup::PodStartup(Site& site, Instance& machine, std::shared_ptr<SessionPool> sessions, Task& task)
    : site_(site),
      machine_(machine),
      sessions_(std::move(sessions)),
      task_(task),
      settings_(read_pod_settings(machine.spec)),
      name_(object_name(site.project(), machine.spec.name)),
      guest_(sessions_, machine.spec) {}

void PodStartup::create() {
  machine_.notes["home"] = site_.address();
  machine_.notes["copies"] = "/.vprov";  // Out of the way of a step that cleans up /var.
  const auto stop = task_.stop();
  const auto claim =
      site_.create(claim_resource, claim_for(site_.project(), machine_.spec.name, settings_), stop);
  machine_.notes["claim"] = uid_of(claim);
  if (provide_node_disk(site_, claim, stop)) machine_.notes["on_node"] = true;
  const auto pod = obtain_pod();
  if (!machine_.notes.contains("on_node")) return;
  tie_node_disk(site_, claim, pod, stop);
  task_.say(fmt::format("the cluster has no storage class, so its files stay on {}, in {}",
                        text_at(pod, "/spec/nodeName"), node_disks_folder));
}

Json PodStartup::obtain_pod() {
  const auto stop = task_.stop();
  site_.pods().start(stop);
  auto pod = site_.api().find("pods", name_, stop);
  if (const auto status = status_of(pod);
      status.state != PodStatus::State::running && !status.is_on_its_way()) {
    if (!pod.is_null()) remove_pod(site_, name_, settings_, Halt::graceful, task_);
    sessions_->close();
    const DiskUse disk{text_at(machine_.notes, "/claim"), !machine_.notes.contains("filled"),
                       machine_.notes.contains("on_node")};
    pod = site_.create(
        "pods", pod_for(site_.project(), machine_.spec.name, settings_, site_.agent_map(stop), disk), stop);
  }
  // A claim complains in the moment before vprov has made its volume.
  const auto watched_claim = machine_.notes.contains("on_node") ? "" : text_at(machine_.notes, "/claim");
  pod = await_pod(site_, pod, watched_claim, settings_, task_);
  require_running(pod);
  return pod;
}

void PodStartup::require_running(const Json& pod) {
  const auto status = status_of(pod);
  if (status.state == PodStatus::State::running) return;
  if (status.state == PodStatus::State::files_are_gone) {
    machine_.notes["lost"] = true;
    task_.warn("its files are gone from its volume");
    throw Error("it cannot start without its files", "`vprov up` makes it anew, and provisions it again.");
  }
  throw Error(fmt::format("its pod has ended: {}", masked(status.reason)),
              "Fix the cause, and run `vprov up`.");
}

void PodStartup::start(const ProjectNetwork& network, const fs::path& root) {
  ssh::Forwards::stop(machine_.folder);
  ssh::Forwards forwards(settings_.ports, spare_ports_of(machine_.spec));
  const auto pod = obtain_pod();
  require_outside_networks(machine_, text_at(pod, "/status/podIP"), "its pod");
  task_.say(fmt::format("its pod {} runs on {}", name_, text_at(pod, "/spec/nodeName")));
  try {
    set_up(network.wiring(machine_), root);
  } catch (const Error&) {
    // The pod's status says why its first process has ended, but only a moment later.
    Json latest = pod;
    problems_of([&] {
      site_.pods().wait(Seconds(5), task_.stop(), [&](const Mirror::View& view) {
        latest = view.objects.contains(uid_of(pod)) ? view.objects.at(uid_of(pod)) : Json();
        return status_of(latest).state != PodStatus::State::running;
      });
    });
    require_running(latest);
    throw;
  }
  if (!settings_.ports.empty())
    forwards.start(forwarder_for(site_, name_, machine_, forwards), machine_.folder, task_);
  machine_.notes["pod"] = uid_of(pod);
}

// A command may need its folders, whereas the owners of a machine with systemd exist only after its boot.
void PodStartup::set_up(const agent::Fields& wiring, const fs::path& root) {
  const auto stop = task_.stop();
  agent::Fields folders;
  for (const auto& folder : settings_.folders) {
    if (folder.create) fs::create_directories(folder.host);
    const auto& owner = !folder.owner.empty() ? folder.owner : settings_.systemd ? settings_.user : "0";
    folders.push_back(fmt::format("folder={}:{}:{}:{}:{}", place_of_copy(machine_, folder), owner,
                                  folder.group, folder.read_only ? "ro" : "rw", folder.guest));
  }
  auto fields = wiring;
  fields.push_back("hostname=" + settings_.hostname);
  fields.insert(fields.end(), folders.begin(), folders.end());
  const auto owners = guest_.set_up(fields, stop);
  machine_.notes["filled"] = true;
  machine_.notes["wired"] = hex_digest(agent::pack(wiring));

  if (!settings_.systemd) {
    copy_folders(owners, root);
    return guest_.boot(stop);
  }
  if (!machine_.notes.contains("pod")) install_systemd();
  guest_.boot(stop);
  container::await_systemd(machine_, {.is_whole = true}, guest_, task_);
  copy_folders(guest_.set_up(folders, stop), root);
}

void PodStartup::copy_folders(const std::string& owners, const fs::path& root) {
  std::vector<CopiedFolder> copies;
  auto lines = split(owners, '\n');
  lines.resize(settings_.folders.size());
  for (const auto& folder : settings_.folders) {
    auto owner = lines[copies.size()];
    if (owner == "?") {
      task_.warn(fmt::format(
          "the owner or group of {} does not exist yet, so it is root's until the next start", folder.guest));
      owner = "0:0";
    }
    copies.push_back({folder.guest, folder.host, place_of_copy(machine_, folder), owner, folder.read_only});
  }
  set_copied_folders(guest_, machine_, copies, task_);
  for (const auto& folder : settings_.rsync_folders) {
    if (folder.create) fs::create_directories(folder.host);
  }
  rsync_folders({guest_, machine_, root, settings_.rsync_user()}, task_);
}

void PodStartup::install_systemd() {
  std::string said;
  const auto show = [&](Stream /*stream*/, std::string_view bytes) {
    if (said.empty()) task_.say("installing systemd and the tools of a server");
    keep_tail(said, bytes);
  };
  if (guest_.execute(container::install_server_script(), As::root, {nullptr, show, task_.stop()}) == 0)
    return;
  throw Error(settings_.image_where, fmt::format("cannot install systemd: {}", masked(trim(said))),
              "Run `vprov up` to try again. Or `vprov destroy`, and then use an image that has systemd, sudo "
              "and iproute2, or set `systemd = false`.");
}

}  // namespace vprov::kubernetes
