#include "config/address.h"

#include <arpa/inet.h>

#include <algorithm>

namespace vprov::libvirt {

std::optional<Address> Address::parse(const std::string& text) {
  Address address;
  if (::inet_pton(AF_INET, text.c_str(), address.bytes_.data()) == 1) return address;
  address.size_ = 16;
  if (::inet_pton(AF_INET6, text.c_str(), address.bytes_.data()) == 1) return address;
  return std::nullopt;
}

std::string Address::str() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(is_v6() ? AF_INET6 : AF_INET, bytes_.data(), text.data(), text.size());
}

Address Address::next() const {
  Address result = *this;
  for (int index = size_ - 1; index >= 0; --index) {
    if (++result.bytes_.at(index) != 0) break;
  }
  return result;
}

Address Address::filled(int prefix, bool value) const {
  Address result = *this;
  for (int index = 0; index < size_; ++index) {
    const int tail = 0xff >> std::clamp(prefix - index * 8, 0, 8);
    result.bytes_.at(index) = value ? byte(index) | tail : byte(index) & ~tail;
  }
  return result;
}

std::optional<Cidr> Cidr::parse(const std::string& text) {
  const auto slash = text.find('/');
  const auto address = Address::parse(text.substr(0, slash));
  if (!address || slash == std::string::npos) return std::nullopt;
  return with_mask(*address, text.substr(slash + 1));
}

std::optional<Cidr> Cidr::with_mask(const Address& address, const std::string& mask) {
  const auto netmask = Address::parse(mask);
  const auto ones = address.filled(0, true);
  for (int prefix = 1; prefix <= address.bits(); ++prefix) {
    if (mask == std::to_string(prefix) || netmask == ones.filled(prefix, false)) return Cidr{address, prefix};
  }
  return std::nullopt;
}

std::string Cidr::str() const {
  return address.str() + "/" + std::to_string(prefix);
}

bool Cidr::overlaps(const Cidr& other) const {
  const int shorter = std::min(prefix, other.prefix);
  return address.filled(shorter, false) == other.address.filled(shorter, false);
}

}  // namespace vprov::libvirt
