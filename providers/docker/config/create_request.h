#pragma once

#include <map>
#include <string>

#include "config/container_spec.h"

// What completes the body of a "create" request once the image and the engine are known.
namespace vprov::docker {

// Spells out the command and all else that `defaults` supplies, so that nothing is inherited from
// `inherited`, the image in use. The two differ when that one holds the files of a container with other
// settings.
void apply_defaults(Json& body, const Json& defaults, const Json& inherited);

// Replaces a command that would end at once, a bare shell, with one that waits and stops quickly.
void keep_running(Json& body);

// Whether that is all that the container does.
bool only_idles(const Json& body);

// Mounts the `kept` volumes again, and new labelled ones wherever the body or `defaults` asks for an
// anonymous one.
void add_volumes(Json& body, const Json& defaults, const std::map<std::string, std::string>& kept,
                 const Json& labels);

void add_ports(Json& body, const std::vector<PortSpec>& ports);

// The name and the variables by which `--link` makes `target`, as the engine describes it, known at
// `address`.
void add_link(Json& body, const Link& link, const Json& target, const std::string& address);

// Covers vprov's state wherever a bind mount would show it.
void hide_state(Json& body, const Location& where);

// Makes the folders that mounts need inside other bind mounts, which the engine would make as root.
void make_mount_points(const Json& body);

// The container's own variables win over those of its files.
void add_env_files(Json& body, const std::vector<std::string>& entries);

// SELinux keeps a container from the user's folders unless they are relabelled, which would change them for
// the host too. So one that has such a mount runs without a label, unless its settings choose otherwise.
void allow_binds_under_selinux(Json& body);

// The API takes a seccomp profile's text, where the command line takes its path.
void load_seccomp_profile(Json& body, const fs::path& root);

}  // namespace vprov::docker
