#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/formats/architecture.h"
#include "box/version.h"

namespace vprov::box {

inline constexpr std::string_view libvirt_format = "libvirt";
inline constexpr std::string_view virtualbox_format = "virtualbox";

// What tells the boxes of one name apart.
struct Variant {
  Version version;
  std::string provider;
  std::string architecture;  // Empty if the box does not say.

  bool is_bootable() const { return provider == libvirt_format || provider == virtualbox_format; }
  std::string str() const;  // "libvirt, 1.2.0, (amd64)"
  bool operator==(const Variant&) const = default;
};

// Which variants will do.
struct Wanted {
  Constraint versions;
  std::string provider;      // Empty: any that is bootable.
  std::string architecture;  // Empty: the host's.

  std::string architecture_or_host() const;
  bool accepts(const Variant& variant) const;
  std::string str() const;
};

// A native box beats one that needs converting, then a higher version wins, then a stated architecture.
bool is_better(const Variant& a, const Variant& b);

// The best of the `items` that are wanted, the earliest among equals. Null if none is.
template <typename Item>
const Item* best_of(const std::vector<Item>& items, const Wanted& wanted) {
  const Item* best = nullptr;
  for (const auto& item : items) {
    if (!wanted.accepts(item.variant)) continue;
    if (best == nullptr || is_better(item.variant, best->variant)) best = &item;
  }
  return best;
}

}  // namespace vprov::box
