#include "box/variant.h"

#include <fmt/core.h>
#include <sys/utsname.h>

#include <tuple>

namespace vprov::box {

std::string Variant::str() const {
  return provider + ", " + version.str() + (architecture.empty() ? "" : ", (" + architecture + ")");
}

bool Wanted::accepts(const Variant& variant) const {
  const auto or_host = [](const std::string& name) { return name.empty() ? host_architecture() : name; };
  return (provider.empty() ? variant.is_bootable() : variant.provider == provider) &&
         or_host(variant.architecture) == or_host(architecture) && versions.allows(variant.version);
}

std::string Wanted::str() const {
  return fmt::format("{}for {} on {}", versions.empty() ? "" : "in version '" + versions.str() + "' ",
                     provider.empty() ? "libvirt or virtualbox" : provider,
                     architecture.empty() ? host_architecture() : architecture);
}

std::string host_architecture() {
  static const std::string name = [] {
    utsname host{};
    ::uname(&host);
    return architecture_named(host.machine);
  }();
  return name;
}

std::string architecture_named(std::string_view name) {
  if (name == "auto" || name == "unknown") return {};
  if (name == "x86_64") return "amd64";
  if (name == "aarch64") return "arm64";
  if (name == "i686") return "i386";
  return std::string(name);
}

bool is_better(const Variant& a, const Variant& b) {
  const auto rank = [](const Variant& variant) {
    return std::tuple<bool, const Version&, bool>(variant.provider == libvirt_format, variant.version,
                                                  !variant.architecture.empty());
  };
  return rank(a) > rank(b);
}

}  // namespace vprov::box
