#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace vprov::libvirt {

// An IPv4 or IPv6 address.
class Address {
 public:
  static std::optional<Address> parse(const std::string& text);

  std::string str() const;
  bool is_v6() const { return size_ == 16; }
  int bits() const { return size_ * 8; }
  std::uint8_t byte(int index) const { return bytes_.at(index); }

  Address next() const;
  // With every bit after the first `prefix` set to `value`.
  Address filled(int prefix, bool value) const;

  auto operator<=>(const Address&) const = default;

 private:
  int size_ = 4;
  std::array<std::uint8_t, 16> bytes_{};
};

// An address within its subnet, as in "10.0.0.2/24".
struct Cidr {
  Address address;
  int prefix = 0;

  static std::optional<Cidr> parse(const std::string& text);
  // `mask` is a prefix length or a netmask.
  static std::optional<Cidr> with_mask(const Address& address, const std::string& mask);

  std::string str() const;
  Cidr subnet() const { return {address.filled(prefix, false), prefix}; }
  Address broadcast() const { return address.filled(prefix, true); }
  bool overlaps(const Cidr& other) const;
  // Whether a machine in this subnet can have that address.
  bool has_host(const Address& host) const { return subnet().address < host && host < broadcast(); }

  bool operator==(const Cidr&) const = default;
};

}  // namespace vprov::libvirt
