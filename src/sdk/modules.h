#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sdk/provider.h"

namespace vprov {

// Where libvprov is.
fs::path library_folder();

// Modules are NAME.so in the folders of VPROV_PROVIDER_PATH, and then in `providers` beside libvprov.
std::vector<std::string> installed_providers();

std::unique_ptr<Provider> load_provider(const std::string& name, const Owner& owner);

}  // namespace vprov
