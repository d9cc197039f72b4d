#pragma once

#include <string>
#include <vector>

#include "box/download/http_client.h"
#include "sdk/task.h"

// OCI registries, through skopeo. It finds the logins of Docker and Podman, sends each to its own registry
// alone, and checks what arrives against its digest.
namespace vprov::box {

// The registry answers, and has no such tag or repository.
struct NotInRegistry : Unavailable {
  using Unavailable::Unavailable;
};

// Whether skopeo takes this first part of a name for a host, and not for a user of Docker Hub.
bool is_registry(const std::string& name);

// Copies the image or artifact at `address`, "oci://HOST/REPOSITORY[:TAG][@DIGEST]", into the empty private
// `folder`, and returns the files of its layers, the lowest first. An empty `architecture` is the host's.
// Throws Unavailable.
std::vector<fs::path> pull_layers(const Address& address, const std::string& architecture,
                                  const Access& access, const fs::path& folder, Task& task);

// The same files, for the image called `name` that skopeo has copied to the folder `image`.
std::vector<fs::path> layers_in(const fs::path& image, const std::string& name);

// The cause in what skopeo has `said`.
std::string skopeo_complaint(std::string_view said);

// Moves the compressed tar archive `layer` into the missing `folder`, and makes it an artifact at `address`.
void push_layer(const fs::path& layer, const Address& address, const fs::path& folder, Task& task);

}  // namespace vprov::box
