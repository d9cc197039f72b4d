#include "config/address.h"
#include "config/reader.h"
#include "input.h"

namespace vprov::fuzz {

extern "C" int fuzz_libvirt_subnet(const char* data, std::size_t size) {
  if (const auto cidr = libvirt::Cidr::parse({data, size}))
    require(libvirt::Cidr::parse(cidr->str()) == cidr && cidr->overlaps(cidr->subnet()));
  return 0;
}

extern "C" int fuzz_libvirt_size(const char* data, std::size_t size) {
  Findings findings;
  libvirt::Reader reader({.values = {{"size", std::string(data, size)}}}, findings);
  const auto bytes = reader.size("size", 1 << 20);
  require(size == 0 || (bytes > 0) == findings.errors().empty());
  return 0;
}

}  // namespace vprov::fuzz
