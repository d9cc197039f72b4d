#include "subnet.h"

#include <arpa/inet.h>

#include <array>
#include <bit>
#include <charconv>

namespace vprov::docker {

std::optional<Address> Address::parse(const std::string& text) {
  Address address{.v6 = text.find(':') != std::string::npos};
  std::array<unsigned char, 16> bytes{};
  if (::inet_pton(address.v6 ? AF_INET6 : AF_INET, text.c_str(), bytes.data()) != 1) return std::nullopt;
  for (int i = 0; i < address.width() / 8; ++i) address.bits = address.bits << 8U | bytes[i];
  return address;
}

std::string Address::str() const {
  std::array<unsigned char, 16> bytes{};
  for (int i = 0; i < width() / 8; ++i) bytes[i] = static_cast<unsigned char>(bits >> (width() - 8 - 8 * i));
  std::array<char, INET6_ADDRSTRLEN> text{};
  return ::inet_ntop(v6 ? AF_INET6 : AF_INET, bytes.data(), text.data(), text.size());
}

Subnet::Subnet(Address any_member, int prefix) : base_(any_member), prefix_(prefix) {
  base_.bits -= base_.bits % size();
}

std::optional<Subnet> Subnet::parse(const std::string& text) {
  const auto slash = text.find('/');
  const auto address = Address::parse(text.substr(0, slash));
  if (!address || slash == std::string::npos) return std::nullopt;
  const auto length = text.substr(slash + 1);
  int prefix = 0;
  if (const auto mask = Address::parse(length); mask && !mask->v6) {
    const auto bits = static_cast<std::uint32_t>(mask->bits);
    if (std::countl_one(bits) == std::popcount(bits)) prefix = std::popcount(bits);
  } else if (*std::from_chars(length.data(), length.data() + length.size(), prefix).ptr != '\0') {
    return std::nullopt;
  }
  if (prefix < 1 || prefix > address->width()) return std::nullopt;
  return Subnet(*address, prefix);
}

std::string Subnet::str() const {
  return base_.str() + "/" + std::to_string(prefix_);
}

bool Subnet::contains(Address address) const {
  return address.v6 == base_.v6 && Subnet(address, prefix_) == *this;
}

}  // namespace vprov::docker
