#include "config/node_volumes.h"

#include <fmt/core.h>

#include "agent/protocol.h"
#include "base/formats/json_pointer.h"
#include "config/objects.h"

namespace vprov::kubernetes {
namespace {

Json node_disks_source() {
  return {{"path", node_disks_folder}, {"type", "DirectoryOrCreate"}};
}

}  // namespace

std::string node_volume_name(const std::string& claim_uid) {
  return "vprov-" + claim_uid;
}

Json node_volume_for(const Json& claim) {
  const auto uid = text_at(claim, "/metadata/uid");
  return {{"apiVersion", "v1"},
          {"kind", "PersistentVolume"},
          {"metadata", {{"name", node_volume_name(uid)}, {"labels", member(claim, "/metadata/labels")}}},
          {"spec",
           {{"accessModes", member(claim, "/spec/accessModes")},
            {"capacity", member(claim, "/spec/resources/requests")},
            {"hostPath", node_disks_source()},
            {"persistentVolumeReclaimPolicy", "Retain"},
            {"claimRef",
             {{"namespace", text_at(claim, "/metadata/namespace")},
              {"name", text_at(claim, "/metadata/name")},
              {"uid", uid}}}}}};
}

Json tie_for(const Json& pod, const Json& node) {
  const Json on_node{{"key", "kubernetes.io/hostname"},
                     {"operator", "In"},
                     {"values", Json::array({text_at(node, "/metadata/labels/kubernetes.io~1hostname")})}};
  Json patch;
  patch["spec"]["nodeAffinity"]["required"]["nodeSelectorTerms"][0]["matchExpressions"][0] = on_node;
  // For the wiper: an image that the node is known to get, and resources that the namespace admits.
  patch["metadata"]["annotations"] = {
      {"vprov.node", text_at(pod, "/spec/nodeName")},
      {"vprov.image", text_at(pod, "/spec/containers/0/image")},
      {"vprov.pull", text_at(pod, "/spec/containers/0/imagePullPolicy")},
      {"vprov.resources", to_text(member(pod, "/spec/containers/0/resources"))}};
  return patch;
}

std::string node_of_volume(const Json& volume) {
  return text_at(volume, "/metadata/annotations/vprov.node");
}

std::string folder_of_volume(const Json& volume) {
  return fmt::format("{}/{}", node_disks_folder, text_at(volume, "/spec/claimRef/uid"));
}

Json wiper_for(const Json& volume, const std::string& agent_map, bool is_sized) {
  PodSettings settings;
  settings.image = text_at(volume, "/metadata/annotations/vprov.image");
  if (member(volume, "/metadata/annotations/vprov.pull") == "Never") settings.pull_policy = "Never";
  if (is_sized) settings.resources = Json::parse(text_at(volume, "/metadata/annotations/vprov.resources"));
  const auto claim_uid = text_at(volume, "/spec/claimRef/uid");
  auto pod = pod_for(text_at(volume, "/metadata/labels/vprov.project"), claim_uid, settings, agent_map, {});
  auto& spec = pod["spec"];
  spec["containers"][0]["command"] = Json::array({agent::agent_file, "wipe", claim_uid});
  spec["containers"][0]["securityContext"].erase("capabilities");
  // The claim is gone by now, and the node may be cordoned.
  spec["volumes"][1] = {{"name", "disk"}, {"hostPath", node_disks_source()}};
  spec["nodeName"] = node_of_volume(volume);
  spec["tolerations"][0] = {{"operator", "Exists"}};
  return pod;
}

}  // namespace vprov::kubernetes
