#pragma once

#include <compare>
#include <optional>
#include <string>

namespace vprov {

// An IPv4 or IPv6 address.
struct Address {
  using Bits = __uint128_t;

  Bits bits = 0;
  bool v6 = false;

  static std::optional<Address> parse(const std::string& text);
  std::string str() const;
  int width() const { return v6 ? 128 : 32; }
  Address next() const { return {bits + 1, v6}; }
  auto operator<=>(const Address&) const = default;
};

// The addresses that share a prefix.
class Subnet {
 public:
  Subnet(Address any_member, int prefix);
  // "10.0.0.0/24" or "10.0.0.7/255.255.255.0"
  static std::optional<Subnet> parse(const std::string& text);

  std::string str() const;
  int prefix() const { return prefix_; }
  bool is_v6() const { return base_.v6; }
  Address::Bits size() const { return Address::Bits{1} << (base_.width() - prefix_); }
  Address at(Address::Bits index) const { return {base_.bits + index, base_.v6}; }
  bool contains(Address address) const;
  // The first and the last address of a subnet belong to no host.
  bool has_host(Address address) const {
    return contains(address) && address != at(0) && address != at(size() - 1);
  }
  bool overlaps(const Subnet& other) const { return contains(other.base_) || other.contains(base_); }
  bool operator==(const Subnet&) const = default;

 private:
  Address base_;
  int prefix_;
};

// An address together with its subnet, as a network card has it.
struct Cidr {
  Address address;
  int prefix = 0;

  // "10.0.0.7/24" or "10.0.0.7/255.255.255.0"
  static std::optional<Cidr> parse(const std::string& text);
  std::string str() const;
  Subnet subnet() const { return {address, prefix}; }
  bool operator==(const Cidr&) const = default;
};

}  // namespace vprov
