#include "base/formats/architecture.h"

#include <sys/utsname.h>

namespace vprov {

const std::string& host_machine_name() {
  static const std::string name = [] {
    utsname host{};
    ::uname(&host);
    return std::string(host.machine);
  }();
  return name;
}

std::string host_architecture() {
  return architecture_named(host_machine_name());
}

std::string architecture_named(std::string_view name) {
  if (name == "auto" || name == "unknown") return {};
  if (name == "x86_64") return "amd64";
  if (name == "aarch64") return "arm64";
  if (name == "i686") return "i386";
  return std::string(name);
}

std::string machine_name_of(const std::string& architecture) {
  if (architecture == "amd64") return "x86_64";
  return architecture == "arm64" ? "aarch64" : architecture;
}

}  // namespace vprov
