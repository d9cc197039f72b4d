#pragma once

#include "engine/api/engine.h"
#include "sdk/provider.h"

// Where Podman takes a request otherwise than Docker does.
namespace vprov::docker {

// Call it on the body of each "create" request for a container. It does nothing on Docker.
void adapt_to_podman(Engine& engine, const Owner& owner, Json& body);

// An image's tag without the registry that Podman puts before a local one.
std::string local_name(const std::string& tag);

// Podman 4 would choose another MAC at each start and not announce it, so peers would go on using the old
// one.
std::string steady_mac(const std::string& network, const std::string& address);

// By id, for the containers that have the labels: a text that is another after each start.
std::map<std::string, std::string> runs_on_podman(Engine& engine, const std::vector<std::string>& labels);

}  // namespace vprov::docker
