#pragma once

#include <string>

#include "base/json.h"

namespace vprov::docker {

namespace label {
inline constexpr const char* project = "vprov.project";  // On everything.
inline constexpr const char* machine = "vprov.machine";  // On containers and anonymous volumes.
inline constexpr const char* network = "vprov.network";  // What a network is for.
inline constexpr const char* origin = "vprov.origin";    // How a container came about, as JSON.
inline constexpr const char* disks = "vprov.disks";      // The copy of a snapshot that a container was given.
inline constexpr const char* copier = "vprov.copier";    // Whose volumes a container is there to copy.
inline constexpr const char* copies = "vprov.copies";    // When a remote container's folders are copied.
}  // namespace label

// From the engine's description of a container, network or volume. Empty if it has no such label.
std::string label_of(const Json& object, const std::string& name);

// `text` without what the engine forbids in the name of a container or a network.
std::string name_part(const std::string& text);

bool is_image_name(const std::string& image);
std::string with_tag(const std::string& image);     // "debian" means "debian:latest".
std::string registry_of(const std::string& image);  // A host, and perhaps a port.
std::string registry_at(const std::string& url);    // The same for a server as credentials name it.
inline constexpr const char* docker_hub = "docker.io";

}  // namespace vprov::docker
