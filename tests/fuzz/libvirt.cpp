#include "base/formats/percent.h"
#include "base/text.h"
#include "config/config.h"
#include "config/daemon/host_facts.h"
#include "config/net/network_xml.h"
#include "config/reader.h"
#include "doubles.h"
#include "engine/guest/cloud_init.h"
#include "engine/guest/root_disk.h"
#include "engine/printable_tail.h"
#include "input.h"
#include "switch/bytes.h"
#include "switch/switch.h"
#include "udp_relay/frames.h"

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

// A daemon's name is a URI too, and leads to the same daemon.
extern "C" int fuzz_libvirt_uri(const char* data, std::size_t size) {
  const std::string text(data, size);
  require(percent_decoded(libvirt::uri_escaped(text)) == text);
  std::optional<libvirt::Daemon> daemon;
  Findings().attempt([&] { daemon = libvirt::Daemon::at(text); });
  if (!daemon) return 0;
  require(!daemon->host.starts_with('-') && !daemon->user.starts_with('-'));
  require(libvirt::Daemon::at(daemon->name()).name() == daemon->name());
  return 0;
}

extern "C" int fuzz_libvirt_host(const char* data, std::size_t size) {
  libvirt::HostFacts::parse({data, size});
  return 0;
}

// It makes no difference where the stream is cut.
extern "C" int fuzz_udp_frames(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  std::string whole;
  std::string by_byte;
  udp::FrameReader().read(bytes, [&](const udp::Frame& frame) { whole += frame.bytes(); });
  udp::FrameReader reader;
  for (const char& byte : bytes)
    reader.read({&byte, 1}, [&](const udp::Frame& frame) { by_byte += frame.bytes(); });
  require(whole == by_byte && bytes.starts_with(whole));
  return 0;
}

extern "C" int fuzz_console(const char* data, std::size_t size) {
  const auto lines = libvirt::printable_tail({data, size});
  require(lines.size() <= 15);
  require(std::ranges::all_of(join(lines, ""), [](char c) { return c >= ' ' && c <= '~'; }));
  return 0;
}

extern "C" int fuzz_switch_socket_name(const char* data, std::size_t size) {
  const std::string name(data, size);
  const auto plug = libvirt::Plug::of_socket(name);
  require(!plug || name.starts_with(plug->stem()));
  return 0;
}

// Whatever a guest sends, nothing reaches another network, or another card's router.
extern "C" int fuzz_switch_frames(const char* data, std::size_t size) {
  Input input(data, size);
  const auto piece = input.byte();
  const auto stream = libvirt::bytes_of(input.rest().size(), 4) + input.rest() + input.rest();
  require_same_in_pieces(piece, [&](std::size_t piece_size) {
    const libvirt::Plug own{1, 1, 1, 1, 2};
    const libvirt::Plug peer{2, 1, 2, 1, 3};
    const libvirt::Plug stranger{3, 2, 3};
    libvirt::Switch fabric;
    auto& card = fabric.add(own.card_socket(), own);
    auto& router = fabric.add(own.router_socket(), own);
    const auto& peer_card = fabric.add(peer.card_socket(), peer);
    const auto& peer_router = fabric.add(peer.router_socket(), peer);
    const auto& other = fabric.add(stranger.card_socket(), stranger);
    for (auto* from : {&router, &card}) {
      bool is_open = true;
      in_pieces(stream, piece_size,
                [&](std::string_view bytes) { is_open = is_open && fabric.receive(*from, bytes); });
    }
    require(other.outgoing.empty() && peer_router.outgoing.empty());
    return std::vector{card.outgoing, router.outgoing, peer_card.outgoing};
  });
  return 0;
}

extern "C" int fuzz_network_xml(const char* data, std::size_t size) {
  accepts([&] { libvirt::KnownNetwork::parse({data, size}); });
  return 0;
}

extern "C" int fuzz_cloud_init_result(const char* data, std::size_t size) {
  Parrot guest({data, size});
  SilentTask task;
  const Instance machine{.folder = scratch_folder() / "machine"};
  fs::remove_all(machine.folder);
  try {
    libvirt::wait_for_cloud_init(guest, machine, {.cloud_init = {{}}}, task);
  } catch (const Error& error) {
    require(error.problems().front().what.find_first_of("\033\n") == std::string::npos);
  }
  return 0;
}

// It only warns.
extern "C" int fuzz_root_disk(const char* data, std::size_t size) {
  Parrot guest({data, size});
  SilentTask task;
  libvirt::grow_root(guest, task);
  return 0;
}

}  // namespace vprov::fuzz
