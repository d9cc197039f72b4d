#pragma once

#include <string>

#include "config/pod_settings.h"

// What vprov creates in a cluster. A machine's pod, claim and Service have one name.
namespace vprov::kubernetes {

inline constexpr const char* container_name = "machine";

bool is_dns_label(std::string_view text);
std::string object_name(const std::string& project, const std::string& machine);
// For the query of a list or a watch.
std::string project_selector(const std::string& project);

Json service_for(const std::string& project, const std::string& machine);
Json claim_for(const std::string& project, const std::string& machine, const PodSettings& pod);

// Its name follows its content, so that pods of two versions of vprov can run side by side.
Json agent_map_for(const std::string& project, const std::string& program);

struct DiskUse {
  std::string id;  // The claim's uid, so that a volume that is used again shows no earlier machine's files.
  bool is_new = true;
  bool is_held = false;  // Nothing may be written to it before the first exec.
};

Json pod_for(const std::string& project, const std::string& machine, const PodSettings& pod,
             const std::string& agent_map, const DiskUse& disk);
// Whether a volume or a claim is of any project.
bool is_made_by_vprov(const Json& object);

}  // namespace vprov::kubernetes
