#include "box/variant.h"

#include <fmt/core.h>

#include <tuple>

namespace vprov::box {

std::string Variant::str() const {
  return provider + ", " + version.str() + (architecture.empty() ? "" : ", (" + architecture + ")");
}

std::string Wanted::architecture_or_host() const {
  return architecture.empty() ? host_architecture() : architecture;
}

bool Wanted::accepts(const Variant& variant) const {
  return (provider.empty() ? variant.is_bootable() : variant.provider == provider) &&
         Wanted{.architecture = variant.architecture}.architecture_or_host() == architecture_or_host() &&
         versions.allows(variant.version);
}

std::string Wanted::str() const {
  return fmt::format("{}for {} on {}", versions.empty() ? "" : "in version '" + versions.str() + "' ",
                     provider.empty() ? "libvirt or virtualbox" : provider, architecture_or_host());
}

bool is_better(const Variant& a, const Variant& b) {
  const auto rank = [](const Variant& variant) {
    return std::tuple<bool, const Version&, bool>(variant.provider == libvirt_format, variant.version,
                                                  !variant.architecture.empty());
  };
  return rank(a) > rank(b);
}

}  // namespace vprov::box
