#pragma once

#include <string>

// The names of what vprov makes. Each follows from the project's id, so that whatever a crash left behind
// can be found without a record.
namespace vprov::libvirt {

// `text` in the characters that libvirt takes in any name, cut to a readable length.
std::string plain_name(const std::string& text);

std::string domain_uuid(const std::string& project, const std::string& machine);
std::string project_network_name(const std::string& project, const std::string& label);

// How the names of a machine's own volumes start, and of those that a project's machines share.
std::string machine_volume_prefix(const std::string& project, const std::string& machine);
// Within that, a snapshot's copy of the machine's volumes or a restored one. The first `set` has no name.
std::string disk_set_prefix(const std::string& project, const std::string& machine, const std::string& set);
std::string shared_volume_prefix(const std::string& project);

// Like plain_name, but different texts keep different names.
std::string distinct_name(const std::string& text);

}  // namespace vprov::libvirt
