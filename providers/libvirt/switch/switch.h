#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "base/files.h"
#include "switch/router_filter.h"

namespace vprov::libvirt {

// The Ethernet switches of one project. On each port, a frame follows its size in four bytes, as QEMU has it.
class Switch {
 public:
  struct Port {
    Fd socket;  // The caller's to read and write.
    Plug plug;
    std::optional<RouterFilter> filter;  // Only a router's port has one.
    Port* partner = nullptr;             // A card's router, or a router's card.
    std::string incoming;
    std::string outgoing;
    bool was_heard = false;
  };

  // A guest that does not keep up, or is paused, loses frames and holds up nobody.
  static constexpr std::size_t most_queued = 1 << 20;

  // `name` is one of the plug's two sockets.
  Port& add(const std::string& name, const Plug& plug, Fd socket = {});
  void remove(const std::string& name);
  std::map<std::string, Port>& ports() { return ports_; }

  // Queues each whole frame at the ports that should get it. False if `bytes` are not frames.
  bool receive(Port& from, std::string_view bytes);

 private:
  void forward(Port& card, std::string_view frame);

  std::map<std::string, Port> ports_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Port*> learnt_;  // By network and MAC.
};

}  // namespace vprov::libvirt
