#include "config/objects.h"

#include <fmt/core.h>

#include <algorithm>

#include "agent/protocol.h"
#include "base/formats/architecture.h"
#include "base/formats/base64.h"
#include "base/formats/digest.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "sdk/container/settings.h"
#include "sdk/container/systemd.h"

namespace vprov::kubernetes {
namespace {

constexpr const char* project_label = "vprov.project";
constexpr const char* machine_label = "vprov.machine";

// With the project's id before it, this must fit the 63 characters of a Service's name.
std::string short_name(const std::string& machine) {
  constexpr std::size_t longest = 31;
  if (is_dns_label(machine) && machine.size() <= longest) return machine;
  const auto name = lower_case(container::hostname_for(machine).substr(0, longest));
  return name + "-" + hex_digest(machine).substr(0, 8);
}

Json labels_of(const std::string& project, const std::string& machine) {
  return {{project_label, project}, {machine_label, short_name(machine)}};
}

Json machines_object(const char* kind, const std::string& project, const std::string& machine, Json spec) {
  return {{"apiVersion", "v1"},
          {"kind", kind},
          {"metadata", {{"name", object_name(project, machine)}, {"labels", labels_of(project, machine)}}},
          {"spec", std::move(spec)}};
}

Json container_for(const PodSettings& pod, const DiskUse& disk) {
  auto capabilities = Json::array({"SYS_ADMIN", "NET_ADMIN", "NET_RAW", "SYS_CHROOT"});
  if (pod.systemd) capabilities = container::systemd_capabilities;
  const auto* age = !disk.is_new ? "old" : disk.is_held ? "held" : "new";
  Json container{{"name", container_name},
                 {"image", pod.image},
                 {"imagePullPolicy", pod.pull_policy},
                 {"command", Json::array({agent::agent_file, "init", disk.id, age})},
                 {"resources", pod.resources},
                 {"terminationMessagePolicy", "FallbackToLogsOnError"},
                 {"securityContext",
                  {{"runAsUser", 0},
                   {"runAsGroup", 0},
                   {"capabilities", {{"add", capabilities}}},
                   {"seccompProfile", {{"type", "RuntimeDefault"}}},
                   {"appArmorProfile", {{"type", "Unconfined"}}}}},  // The default one forbids mounts.
                 {"volumeMounts", Json::array({{{"name", "agent"}, {"mountPath", agent::agent_folder}},
                                               {{"name", "disk"}, {"mountPath", agent::disk_folder}}})}};
  if (pod.systemd) container["lifecycle"]["preStop"]["exec"]["command"] = {agent::agent_file, "shut-down"};
  return container;
}

// A wish, so that there may be more machines than nodes.
Json spread_over_nodes(const std::string& project) {
  const Json others{{"topologyKey", "kubernetes.io/hostname"},
                    {"labelSelector", {{"matchLabels", {{project_label, project}}}}}};
  return {{"podAntiAffinity",
           {{"preferredDuringSchedulingIgnoredDuringExecution",
             Json::array({{{"weight", 100}, {"podAffinityTerm", others}}})}}}};
}

}  // namespace

bool is_dns_label(std::string_view text) {
  return !text.empty() && text.size() <= 63 && !text.starts_with('-') && !text.ends_with('-') &&
         text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string_view::npos;
}

std::string object_name(const std::string& project, const std::string& machine) {
  return fmt::format("vprov-{}-{}", project, short_name(machine));
}

std::string project_selector(const std::string& project) {
  return fmt::format("labelSelector={}%3D{}", project_label, project);
}

Json service_for(const std::string& project, const std::string& machine) {
  return machines_object(
      "Service", project, machine,
      {{"selector", labels_of(project, machine)},
       {"publishNotReadyAddresses", true},
       {"ports", Json::array({{{"name", "vxlan"}, {"protocol", "UDP"}, {"port", agent::tunnel_port}}})}});
}

Json claim_for(const std::string& project, const std::string& machine, const PodSettings& pod) {
  Json spec{{"accessModes", Json::array({"ReadWriteOnce"})},
            {"resources", {{"requests", {{"storage", pod.storage}}}}}};
  if (pod.storage_class) spec["storageClassName"] = *pod.storage_class;
  return machines_object("PersistentVolumeClaim", project, machine, spec);
}

Json agent_map_for(const std::string& project, const std::string& program) {
  const auto name = fmt::format("vprov-{}-agent-{}", project, hex_digest(program).substr(0, 10));
  return {{"apiVersion", "v1"},
          {"kind", "ConfigMap"},
          {"metadata", {{"name", name}, {"labels", {{project_label, project}}}}},
          {"immutable", true},
          {"binaryData", {{"agent", to_base64(program)}}}};
}

Json pod_for(const std::string& project, const std::string& machine, const PodSettings& pod,
             const std::string& agent_map, const DiskUse& disk) {
  // The agent is this workstation's.
  Json nodes{{"kubernetes.io/os", "linux"}, {"kubernetes.io/arch", host_architecture()}};
  nodes.update(pod.node_selector);
  const Json agent_volume{{"name", "agent"}, {"configMap", {{"name", agent_map}, {"defaultMode", 0755}}}};
  const Json disk_volume{{"name", "disk"},
                         {"persistentVolumeClaim", {{"claimName", object_name(project, machine)}}}};
  auto object =
      machines_object("Pod", project, machine,
                      {{"containers", Json::array({container_for(pod, disk)})},
                       {"volumes", Json::array({agent_volume, disk_volume})},
                       {"restartPolicy", "Never"},  // Only vprov can set a machine up.
                       {"terminationGracePeriodSeconds", std::max<std::int64_t>(pod.halt_timeout, 1)},
                       {"automountServiceAccountToken", false},
                       {"enableServiceLinks", false},
                       {"nodeSelector", nodes},
                       {"affinity", spread_over_nodes(project)}});
  object["metadata"]["annotations"]["kubectl.kubernetes.io/default-container"] = container_name;
  return object;
}

bool is_made_by_vprov(const Json& object) {
  return member(object, "/metadata/labels").contains(project_label);
}

}  // namespace vprov::kubernetes
