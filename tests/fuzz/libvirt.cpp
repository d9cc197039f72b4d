#include "base/text.h"
#include "config/config.h"
#include "config/reader.h"
#include "engine/printable_tail.h"
#include "input.h"

namespace vprov::fuzz {

extern "C" int fuzz_libvirt_size(const char* data, std::size_t size) {
  Findings findings;
  libvirt::Reader reader({.values = {{"size", std::string(data, size)}}}, findings);
  const auto bytes = reader.size("size", 1 << 20);
  require(size == 0 || (bytes > 0) == findings.errors().empty());
  return 0;
}

// The settings that are text with a grammar of its own. What is wrong with them is a finding, never an
// exception.
extern "C" int fuzz_libvirt_config(const char* data, std::size_t size) {
  Input input(data, size);
  MachineSpec spec{.name = "default", .provider = "libvirt"};
  spec.providers["libvirt"].values = {{"features", input.line()}};
  spec.networks = {{"private_network",
                    {.values = {{"ip", input.line()}, {"netmask", input.line()}, {"mac", input.line()}}}}};
  for (const auto& line : split(input.rest(), '\n')) {
    spec.providers["virtualbox"].calls.push_back({"customize", Json::array({split(line, ' ')})});
  }
  Findings findings;
  libvirt::read_config(spec, "/project", findings);
  return 0;
}

extern "C" int fuzz_console(const char* data, std::size_t size) {
  const auto lines = libvirt::printable_tail({data, size});
  require(lines.size() <= 15);
  require(std::ranges::all_of(join(lines, ""), [](char c) { return c >= ' ' && c <= '~'; }));
  return 0;
}

}  // namespace vprov::fuzz
