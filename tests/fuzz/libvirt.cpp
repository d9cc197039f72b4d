#include "config/reader.h"
#include "input.h"

namespace vprov::fuzz {

extern "C" int fuzz_libvirt_size(const char* data, std::size_t size) {
  Findings findings;
  libvirt::Reader reader({.values = {{"size", std::string(data, size)}}}, findings);
  const auto bytes = reader.size("size", 1 << 20);
  require(size == 0 || (bytes > 0) == findings.errors().empty());
  return 0;
}

}  // namespace vprov::fuzz
