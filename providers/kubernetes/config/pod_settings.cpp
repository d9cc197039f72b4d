#include "config/pod_settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "config/objects.h"
#include "config/quantity.h"
#include "model/defaults.h"
#include "sdk/container/settings.h"
#include "sdk/container/systemd.h"
#include "sdk/folders/rsync.h"
#include "sdk/folders/rsync_guest.h"

namespace vprov::kubernetes {
namespace {

constexpr double least_memory = 6 << 20;

const Settings& own_block(const MachineSpec& spec) {
  return spec.settings_for("kubernetes");
}

void report_unused(const Settings& options, const std::vector<std::string>& honoured, std::string_view noun,
                   Findings& findings) {
  container::report_other_options(options, honoured, noun, {"kubernetes", "Kubernetes"}, findings);
}

// A docker block stands in for a kubernetes block that has no image.
void read_docker_block(const Settings& docker, PodSettings& pod, Findings& findings) {
  for (const auto& setting : docker.values) {
    const auto& [name, value, where] = setting;
    if (name == "image") {
      pod.image = setting.text();
      pod.image_where = where;
    } else if (name == "cmd") {
      pod.command = setting.texts();
    } else if (name == "systemd") {
      pod.systemd = setting.flag();
    } else if (name == "pull") {
      if (setting.flag()) pod.pull_policy = "Always";
    } else if (name == "stop_timeout") {
      pod.halt_timeout = setting.integer();
    } else if (name == "env" && value.is_object()) {
      for (const auto& [key, text] : value.items())
        pod.variables.push_back(fmt::format("{}={}", key, text_of(text)));
    } else if (name == "build_dir" || name == "git_repo") {
      throw Error(where, "Kubernetes cannot build an image",
                  "Push it to a registry, and set `image` in a kubernetes provider block.");
    } else if (name == "remains_running") {
      if (!setting.flag())
        throw Error(where, "a machine on Kubernetes must remain running",
                    "Remove `remains_running = false`, and run the command in a shell step.");
    } else if (!value.empty() && value != false) {
      findings.notice({fmt::format("Docker's '{}' has no effect on Kubernetes", name), where});
    }
  }
  for (const auto& call : docker.calls) {
    findings.notice({fmt::format("Docker's '{}' has no effect on Kubernetes", call.name), call.where});
  }
}

void read_image(const MachineSpec& spec, PodSettings& pod, Findings& findings) {
  const auto& own = own_block(spec);
  pod.systemd = runs_its_box(spec);
  pod.halt_timeout = -1;
  if (const auto* image = own.find("image")) {
    pod.image = image->text();
    pod.image_where = image->where;
  } else {
    read_docker_block(spec.settings_for("docker"), pod, findings);
  }
  pod.systemd = own.flag("systemd", pod.systemd);
  if (pod.halt_timeout < 0)
    pod.halt_timeout = spec.vm.integer("graceful_halt_timeout", pod.systemd ? 60 : 10);
  if (runs_its_box(spec)) {
    pod.image = spec.vm.text("box_image");  // vprov reports a box that has none.
    pod.image_where = spec.vm.where_is("box");
    if (spec.vm.flag("box_image_is_local")) pod.pull_policy = "Never";
  } else if (pod.image.empty()) {
    throw Error(own.where.file.empty() ? spec.where : own.where,
                fmt::format("the machine '{}' has no image", spec.name),
                "Set `config.vm.box`, or `image` in a kubernetes or docker provider block.");
  }
  if (pod.systemd && !pod.command.empty()) {
    throw Error(spec.settings_for("docker").where_is("cmd"),
                "'cmd' cannot be used in a machine that boots systemd",
                "Remove it, or set `systemd = false`.");
  }
  if (!pod.systemd && !runs_its_box(spec) && own.find("image") == nullptr) {
    findings.notice(
        {fmt::format("Kubernetes does not tell vprov the image's {}, so {} and steps run as root",
                     pod.command.empty() ? "ENTRYPOINT, CMD and USER" : "ENTRYPOINT and USER",
                     pod.command.empty() ? "no command of its own starts" : "`cmd` is the whole command"),
         pod.image_where,
         pod.command.empty() ? "To start its server, give the whole command as `cmd`." : ""});
  }
  if (pod.systemd) {
    pod.user = container::login_user(spec.ssh);
  } else if (const auto* user = spec.ssh.find("username")) {
    findings.notice({"'ssh.username' has no effect without `systemd`: steps run as root", user->where});
  }
}

// A plain number counts in `unit`.
std::string quantity_in(const Setting& setting, const char* unit, const char* examples) {
  auto text = setting.value.is_number() ? to_text(setting.value) : setting.text();
  if (text.find_first_not_of("0123456789.") == std::string::npos) text += unit;
  if (parse_quantity(text).value_or(0) > 0) return text;
  throw Error(setting.where, fmt::format("'{}' must be a positive amount", setting.name),
              fmt::format("Write it like {}.", examples));
}

// A VM's CPUs are mostly idle, so a size that was written for one reserves little of them.
void read_size(const MachineSpec& spec, const char* name, PodSettings& pod, Findings& findings) {
  const auto* own = own_block(spec).find(name);
  const auto* setting = own == nullptr && pod.systemd ? container::size_for_vm(spec, name) : own;
  if (setting == nullptr) return;
  const bool is_cpu = setting->name == "cpus";
  const auto amount = is_cpu ? quantity_in(*setting, "", "2, 0.5 or \"500m\"")
                             : quantity_in(*setting, "Mi", "2048, in MiB, or \"2Gi\"");
  // Such a pod would only stay pending. "512m" is half a byte to Kubernetes.
  if (!is_cpu && parse_quantity(amount).value_or(0) < least_memory) {
    throw Error(setting->where, fmt::format("no pod can start in {} of memory", amount),
                "Write it like 2048, in MiB, or \"2Gi\".");
  }
  const auto* resource = is_cpu ? "cpu" : "memory";
  pod.resources["limits"][resource] = amount;
  pod.resources["requests"][resource] = is_cpu && own == nullptr ? "100m" : amount;
  if (own == nullptr) {
    findings.notice({fmt::format("the pod's {} is limited to {}", resource, amount), setting->where});
  }
}

void read_placement(const Settings& own, PodSettings& pod) {
  if (const auto* context = own.find("context")) context->text();
  if (const auto* name = own.find("namespace"); name != nullptr && !is_dns_label(name->text())) {
    throw Error(name->where, fmt::format("'{}' cannot be a namespace", name->text()),
                "Use at most 63 lower-case letters, digits and inner dashes.");
  }
  pod.wait_for_nodes = own.flag("wait_for_nodes");
  if (const auto* name = own.find("storage_class")) pod.storage_class = name->text();
  if (const auto* size = own.find("storage"))
    pod.storage = quantity_in(*size, "Gi", "20, in GiB, or \"500Mi\"");
  const auto* selector = own.find("node_selector");
  if (selector == nullptr) return;
  const auto is_plain = [](const Json& value) { return value.is_primitive() && !value.is_null(); };
  if (!selector->value.is_object() ||
      !std::all_of(selector->value.begin(), selector->value.end(), is_plain)) {
    throw Error(selector->where, "'node_selector' must be a hash of labels and their values",
                "Write it like { \"disk\" => \"ssd\" }.");
  }
  for (const auto& [label, value] : selector->value.items()) pod.node_selector[label] = text_of(value);
}

void read_networks(const MachineSpec& spec, PodSettings& pod, Findings& findings) {
  for (auto& network : networks_of(spec, findings)) {
    if (network.is_public) {
      findings.error({"a pod cannot have a public network", network.options.where,
                      "Use a private network, and a forwarded port to reach it."});
      continue;
    }
    report_unused(network.options, {"ip", "netmask", "type", "auto_config", "id", "disabled", "hostname"},
                  "network", findings);
    pod.networks.push_back(std::move(network));
  }
  pod.ports = ports_of(spec, findings);
  for (const auto& port : pod.ports) {
    report_unused(port.options,
                  {"guest", "host", "host_ip", "guest_ip", "protocol", "auto_correct", "id", "disabled"},
                  "forwarded port", findings);
    if (port.protocol != "tcp" || port.host == 0) {
      findings.error({"Kubernetes forwards only TCP, and to a port that the file names", port.where,
                      "Change the line, or keep it for another provider in that one's `override`."});
    }
  }
}

void read_folders(const MachineSpec& spec, PodSettings& pod, Findings& findings) {
  pod.folders = folders_of(spec, findings);
  std::ranges::stable_sort(pod.folders, {}, &FolderSpec::guest);
  std::ranges::copy_if(pod.folders, std::back_inserter(pod.rsync_folders), uses_rsync);
  std::erase_if(pod.folders, uses_rsync);
  for (const auto& folder : pod.rsync_folders) check_rsync_without_ssh(folder, findings);
  for (const auto& folder : pod.folders) {
    const auto& options = folder.options;
    report_unused(options, {"create", "disabled", "id", "name", "type", "mount_options", "owner", "group"},
                  "synced folder", findings);
    if (!folder.guest.starts_with('/') || fs::path(folder.guest).lexically_normal() == "/") {
      findings.error(
          {fmt::format("the synced folder's guest path '{}' must be absolute, and not /", folder.guest),
           options.where});
    }
    if (!folder.type.empty()) {
      findings.notice(
          {fmt::format("this '{}' folder is a two-way copy on Kubernetes: the guest gets all of it, "
                       "and its changes reach the host",
                       folder.type),
           options.where_is("type")});
    }
    for (const auto& option : folder.mount_options) {
      if (option == "ro" || option == "rw") continue;
      findings.notice({fmt::format("the mount option '{}' has no effect on Kubernetes", option),
                       options.where_is("mount_options")});
    }
  }
}

void read_disks(const MachineSpec& spec, PodSettings& pod, Findings& findings) {
  for (const auto& [type, options] : spec.disks) {
    if (!options.flag("primary")) {
      findings.error({"a pod cannot have an extra disk or a drive", options.where,
                      "Run this machine as a VM, with --provider libvirt, or remove the line."});
    } else if (own_block(spec).find("storage") == nullptr && options.find("size") != nullptr) {
      pod.storage = options.text("size");
    }
  }
}

}  // namespace

Json PodSettings::disk_identity() const {
  return Json::array({image, systemd, storage_class.value_or("\n"), storage});
}

Json PodSettings::pod_identity() const {
  auto parts = Json::array({command, variables, user, hostname, resources, node_selector, halt_timeout});
  for (const auto& network : networks) {
    parts.push_back(
        Json::array({network.dhcp, network.auto_config, network.address ? network.address->str() : ""}));
  }
  for (const auto& port : ports) {
    parts.push_back(Json::array({port.host_address, port.host, port.guest_address, port.guest}));
  }
  for (const auto& folder : folders) {
    parts.push_back(Json::array({folder.host, folder.guest, folder.read_only, folder.owner, folder.group}));
  }
  for (const auto& folder : rsync_folders) parts.push_back(Json::array({folder.host, folder.guest}));
  return parts;
}

bool runs_its_box(const MachineSpec& spec) {
  return container::names_only_a_box(spec) && own_block(spec).find("image") == nullptr;
}

PodSettings read_pod_settings(const MachineSpec& spec, Findings& findings) {
  const auto& own = own_block(spec);
  own.allow_only({"context", "namespace", "image", "cpus", "memory", "storage", "storage_class",
                  "node_selector", "systemd", "wait_for_nodes"},
                 "kubernetes setting", findings);
  PodSettings pod;
  findings.attempt([&] { read_placement(own, pod); });
  findings.attempt([&] { read_image(spec, pod, findings); });
  for (const char* name : {"cpus", "memory"}) findings.attempt([&] { read_size(spec, name, pod, findings); });
  findings.attempt([&] {
    pod.hostname = spec.vm.text("hostname", container::hostname_for(spec.name));
    pod.boot_timeout = boot_timeout_of(spec);
    read_disks(spec, pod, findings);
  });
  if (runs_its_box(spec)) container::check_vm_blocks(spec, findings);
  read_networks(spec, pod, findings);
  read_folders(spec, pod, findings);
  return pod;
}

PodSettings read_pod_settings(const MachineSpec& spec) {
  Findings reported_before;
  return read_pod_settings(spec, reported_before);
}

}  // namespace vprov::kubernetes
