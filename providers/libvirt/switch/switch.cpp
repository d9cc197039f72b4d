#include "switch/switch.h"

#include <net/ethernet.h>

#include "switch/bytes.h"

namespace vprov::libvirt {
namespace {

void queue_frame(Switch::Port* port, std::string_view frame) {
  if (port == nullptr || frame.empty() || port->outgoing.size() + 4 + frame.size() > Switch::most_queued)
    return;
  port->outgoing.append(bytes_of(frame.size(), 4)).append(frame);
}

}  // namespace

Switch::Port& Switch::add(const std::string& name, const Plug& plug, Fd socket) {
  auto& port = ports_[name] = {.socket = std::move(socket), .plug = plug};
  if (name == plug.router_socket()) port.filter.emplace(plug);
  if (const auto other = ports_.find(port.filter ? plug.card_socket() : plug.router_socket());
      other != ports_.end()) {
    port.partner = &other->second;
    port.partner->partner = &port;
  }
  return port;
}

void Switch::remove(const std::string& name) {
  const auto found = ports_.find(name);
  const auto& port = found->second;
  if (port.partner != nullptr) port.partner->partner = nullptr;
  std::erase_if(learnt_, [&](const auto& entry) { return entry.second == &port; });
  ports_.erase(found);
}

bool Switch::receive(Port& from, std::string_view bytes) {
  constexpr std::size_t largest_frame = 4096 + 65536;  // As in QEMU.
  std::string_view rest = from.incoming.append(bytes);
  while (rest.size() >= 4) {
    const auto size = number_at(rest, 0, 4);
    if (size > largest_frame) return false;
    if (rest.size() < 4 + size) break;
    const auto frame = rest.substr(4, size);
    rest.remove_prefix(4 + size);
    if (size < ETH_HLEN) continue;
    if (from.filter) {
      from.filter->note_from_router(frame);
      queue_frame(from.partner, frame);
    } else {
      forward(from, frame);
    }
  }
  from.incoming.erase(0, from.incoming.size() - rest.size());
  return true;
}

void Switch::forward(Port& card, std::string_view frame) {
  constexpr std::size_t most_learnt = 1 << 16;
  constexpr std::uint64_t router_vendor = 0x5255;  // QEMU's routers have this, and then their address.
  const auto network = card.plug.network;
  if (learnt_.size() == most_learnt) learnt_.clear();
  learnt_[{network, number_at(frame, ETH_ALEN, ETH_ALEN)}] = &card;

  const auto target = number_at(frame, 0, ETH_ALEN);
  const bool is_unicast = (frame[0] & 1) == 0;
  if (const auto known = learnt_.find({network, target}); is_unicast && known != learnt_.end()) {
    if (known->second != &card) queue_frame(known->second, frame);
    return;
  }
  if (card.partner != nullptr && (!is_unicast || target >> 32 == router_vendor)) {
    queue_frame(card.partner, card.partner->filter->pass_from_card(frame));
    if (is_unicast) return;
  }
  for (auto& [name, port] : ports_) {
    if (&port != &card && !port.filter && port.plug.network == network) queue_frame(&port, frame);
  }
}

}  // namespace vprov::libvirt
