#pragma once

#include <string>

namespace vprov {

// The provider that `name` stands for in a Vagrantfile and after --provider: itself, unless it is an alias.
inline std::string provider_called(const std::string& name) {
  return name == "podman" ? "docker" : name;
}

}  // namespace vprov
