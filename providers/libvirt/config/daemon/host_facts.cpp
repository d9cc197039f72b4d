#include "config/daemon/host_facts.h"

#include "base/text.h"
#include "config/reader.h"

namespace vprov::libvirt {

HostFacts HostFacts::parse(std::string_view text) {
  HostFacts facts;
  for (const auto& line : split(text, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() < 3 || words[0] != "vprov") continue;
    const auto& kind = words[1];
    const auto& name = words[2];
    const Names rest(words.begin() + 3, words.end());
    if (kind == "boot") facts.boot_id = name;
    if (kind == "processor") facts.processor = name;
    if (kind == "kvm") facts.has_kvm = true;
    if (kind == "program") facts.programs.insert(name);
    if (kind == "default") facts.default_route_devices.push_back(name);
    if (kind == "device") {
      facts.devices.push_back(
          {name, is_among("ethernet", rest), is_among("bridge", rest), is_among("wireless", rest)});
    }
    if (kind == "address" && !rest.empty()) {
      if (const auto cidr = Cidr::parse(rest[0])) facts.subnets.push_back({name, cidr->subnet()});
    }
  }
  return facts;
}

}  // namespace vprov::libvirt
