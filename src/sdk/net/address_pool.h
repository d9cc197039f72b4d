#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/formats/address.h"
#include "sdk/instance.h"

// Choosing machines' addresses before they boot. Reserve the fixed ones first, then allocate the rest.
namespace vprov {

// Who has which address on one network.
class AddressPool {
 public:
  // Where new addresses come from.
  struct Range {
    Address first;
    Address last;
    bool from_top = false;
    std::function<bool(Address)> avoid;  // Optional. Unlike a reserved address, a machine may keep this one.
  };

  AddressPool(std::string network, std::vector<Subnet> subnets, Range range);

  // Sets an address aside for `holder`, which is in words for a message. Returns who had it already.
  std::optional<std::string> reserve(Address address, const std::string& holder);
  // Takes an address for a machine, if it is free and a host's address in one of the subnets.
  bool take(Address address, const std::string& machine);
  // Takes the next free one in the range. Throws an Error if there is none.
  Address take_next(const std::string& machine, const Location& where);

 private:
  std::string network_;
  std::vector<Subnet> subnets_;
  Range range_;
  Address::Bits tried_ = 0;
  std::map<Address, std::string> holders_;
};

// A network card that has no fixed address.
struct AddressRequest {
  AddressPool* pool;
  std::string machine;
  std::vector<std::string> former;  // Addresses that it has had. It keeps the first that is still good.
  Location where;
};

// An address for each request, in order. No newcomer gets one that another machine could keep.
std::vector<Address> allocate_addresses(const std::vector<AddressRequest>& requests);

// All that a provider with one network needs: sets each machine's `address`.
void allocate_cluster_addresses(AddressPool& pool, const std::vector<Instance*>& machines);

}  // namespace vprov
