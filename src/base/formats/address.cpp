#include "base/formats/address.h"

#include <arpa/inet.h>

#include <array>

#include "base/formats/number.h"

namespace vprov {
namespace {

// 0 unless `text` is a prefix length, or a netmask of the same family as `address`.
int prefix_length_in(const std::string& text, Address address) {
  if (const auto mask = Address::parse(text)) {
    const Address all_ones{~Address::Bits{0} >> (128 - address.width()), address.v6};
    for (int prefix = 1; prefix <= address.width(); ++prefix) {
      if (Subnet(all_ones, prefix).at(0) == *mask) return prefix;
    }
    return 0;
  }
  return parse_number<int>(text).value_or(0);
}

}  // namespace

std::optional<Address> Address::parse(const std::string& text) {
  if (text.find('\0') != std::string::npos) return std::nullopt;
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
  const auto cidr = Cidr::parse(text);
  return cidr ? std::optional(cidr->subnet()) : std::nullopt;
}

std::string Subnet::str() const {
  return Cidr{base_, prefix_}.str();
}

bool Subnet::contains(Address address) const {
  return address.v6 == base_.v6 && Subnet(address, prefix_) == *this;
}

std::optional<Cidr> Cidr::parse(const std::string& text) {
  const auto slash = text.find('/');
  const auto address = Address::parse(text.substr(0, slash));
  if (!address || slash == std::string::npos) return std::nullopt;
  const int prefix = prefix_length_in(text.substr(slash + 1), *address);
  if (prefix < 1 || prefix > address->width()) return std::nullopt;
  return Cidr{*address, prefix};
}

std::string Cidr::str() const {
  return address.str() + "/" + std::to_string(prefix);
}

}  // namespace vprov
