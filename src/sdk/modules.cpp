#include "sdk/modules.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "base/environment.h"
#include "base/log.h"
#include "base/text.h"

namespace vprov {
namespace {

std::map<std::string, fs::path> module_files() {
  auto folders = split(environment("VPROV_PROVIDER_PATH").value_or(""), ':');
  folders.push_back(library_folder() / "providers");

  std::map<std::string, fs::path> files;
  for (const auto& folder : folders) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
      if (entry.path().extension() == ".so") files.emplace(entry.path().stem(), entry.path());
    }
  }
  return files;
}

template <typename Function>
Function* entry_point(void* module, const char* symbol, const fs::path& file) {
  if (void* address = ::dlsym(module, symbol)) return reinterpret_cast<Function*>(address);
  throw Error(fmt::format("{} is not a provider module: it lacks {}", file.string(), symbol),
              "Build it with the macro VPROV_PROVIDER.");
}

}  // namespace

fs::path library_folder() {
  Dl_info library{};
  ::dladdr(reinterpret_cast<void*>(&module_files), &library);
  return fs::absolute(library.dli_fname).parent_path();
}

std::vector<std::string> installed_providers() {
  std::vector<std::string> names;
  for (const auto& [name, file] : module_files()) names.push_back(name);
  return names;
}

std::unique_ptr<Provider> load_provider(const std::string& name, const Owner& owner) {
  const auto files = module_files();
  if (!files.contains(name)) {
    const auto names = installed_providers();
    throw Error(fmt::format("the provider '{}' is not installed", name),
                suggest(name, names, fmt::format("Choose one with --provider: {}.", join(names))));
  }
  const auto& file = files.at(name);
  debug("loading {}", file.string());
  // Never closed: the objects and exceptions that it makes may outlive any scope here.
  void* module = ::dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (module == nullptr) {
    throw Error(fmt::format("cannot load the provider '{}': {}", name, ::dlerror()),
                "Install the library that it needs, or rebuild it.");
  }
  if (const int version = entry_point<int()>(module, "vprov_interface_version", file)();
      version != provider_interface_version) {
    throw Error(fmt::format("the provider '{}' was built for interface version {}, and this vprov has {}",
                            name, version, provider_interface_version),
                fmt::format("Rebuild {} against this vprov.", file.string()));
  }
  return std::unique_ptr<Provider>(
      entry_point<Provider*(const Owner*)>(module, "vprov_make_provider", file)(&owner));
}

}  // namespace vprov
