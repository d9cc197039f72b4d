// vprov-udp-relay [--tunnel COMMAND FILE] HOST_ADDRESS HOST_PORT GUEST_ADDRESS GUEST_PORT...: carries
// datagrams from each port of the host to that of a guest, and the answers back. It returns once it listens,
// and goes on in the background. With a tunnel, they go by way of the vprov-udp-outlet that the shell code
// COMMAND starts with the same guest addresses and ports. Its input begins with FILE.
#include <fcntl.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <list>
#include <memory>
#include <span>

#include "base/error.h"
#include "base/files.h"
#include "base/output.h"
#include "udp_relay/tunnel.h"

namespace vprov::udp {
namespace {

using Endpoint = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

Endpoint endpoint(const char* address, const char* port) {
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_DGRAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(address, port, &numeric, &found) != 0) {
    throw Error(fmt::format("'{}' is not an IP address", address));
  }
  return {found, ::freeaddrinfo};
}

Fd socket_for(const Endpoint& endpoint) {
  return Fd(::socket(endpoint->ai_family, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

struct Port {
  Fd listener;
  Endpoint guest;
};

Port open_port(std::span<char*> words) {
  const auto host = endpoint(words[0], words[1]);
  auto listener = socket_for(host);
  const int on = 1;
  const bool v6 = host->ai_family == AF_INET6;
  ::setsockopt(listener.get(), v6 ? IPPROTO_IPV6 : IPPROTO_IP, v6 ? IPV6_RECVPKTINFO : IP_PKTINFO, &on,
               sizeof on);
  if (::bind(listener.get(), host->ai_addr, host->ai_addrlen) != 0) {
    throw_errno(fmt::format("cannot listen on UDP port {}", words[1]));
  }
  return {std::move(listener), endpoint(words[2], words[3])};
}

// Who has sent to a port, and to which of the host's addresses: the answer must come from that one.
struct Sender {
  const Port* port = nullptr;
  sockaddr_storage address{};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(in6_pktinfo))> reached{};
  socklen_t address_size = sizeof address;
  std::size_t reached_size = sizeof reached;

  msghdr message(iovec& data) {
    return {.msg_name = &address,
            .msg_namelen = address_size,
            .msg_iov = &data,
            .msg_iovlen = 1,
            .msg_control = reached.data(),
            .msg_controllen = reached_size};
  }
};

// The guest tells clients apart by the socket that each gets.
struct Client {
  Sender sender;
  Fd to_guest;  // With a tunnel, the outlet has it.
  std::uint32_t id = 0;
};

// A datagram that cannot be passed on is dropped, as on any network.
class Relay {
 public:
  Relay(std::vector<Port> ports, std::optional<Tunnel> tunnel)
      : ports_(std::move(ports)), tunnel_(std::move(tunnel)) {}

  void pass_waiting_datagrams() {
    std::vector<pollfd> watched;
    watched.reserve(clients_.size() + ports_.size() + 1);
    for (const auto& client : clients_) watched.push_back({client.to_guest.get(), POLLIN, 0});
    for (const auto& port : ports_) watched.push_back({port.listener.get(), POLLIN, 0});
    if (tunnel_) watched.push_back(tunnel_->to_watch());
    const bool is_down = tunnel_ && watched.back().fd < 0;
    if (::poll(watched.data(), watched.size(), is_down ? static_cast<int>(Tunnel::pause.count()) : -1) < 0 &&
        errno != EINTR)
      throw_errno("cannot wait for UDP");
    auto next = watched.begin();
    for (auto& client : clients_) {
      if ((next++)->revents != 0) pass_answer(client);
    }
    for (const auto& port : ports_) {
      if ((next++)->revents != 0) forward(port);
    }
    if (is_down || (tunnel_ && next->revents != 0))
      tunnel_->serve([&](const Frame& frame) { pass_answer(frame); });
  }

 private:
  void pass_answer(Client& client) {
    const auto size = ::recv(client.to_guest.get(), buffer_.data(), buffer_.size(), 0);
    if (size >= 0) answer(client, size);
  }

  void pass_answer(const Frame& frame) {
    const auto client = std::ranges::find(clients_, frame.client, &Client::id);
    if (client != clients_.end()) answer(*client, frame.datagram.copy(buffer_.data(), buffer_.size()));
  }

  void answer(Client& client, std::size_t size) {
    iovec data{buffer_.data(), size};
    const auto message = client.sender.message(data);
    ::sendmsg(client.sender.port->listener.get(), &message, 0);
  }

  void forward(const Port& port) {
    Sender sender{&port};
    iovec data{buffer_.data(), buffer_.size()};
    auto message = sender.message(data);
    const auto size = ::recvmsg(port.listener.get(), &message, 0);
    if (size < 0) return;
    sender.address_size = message.msg_namelen;
    sender.reached_size = message.msg_controllen;
    const auto& client = client_for(sender);
    if (tunnel_) {
      tunnel_->send({client.id,
                     static_cast<std::uint16_t>(&port - ports_.data()),
                     {buffer_.data(), static_cast<std::size_t>(size)}});
    } else if (::connect(client.to_guest.get(), port.guest->ai_addr, port.guest->ai_addrlen) == 0) {
      ::send(client.to_guest.get(), buffer_.data(), size, 0);
    }
  }

  const Client& client_for(const Sender& sender) {
    const auto known = std::ranges::find_if(clients_, [&](const Client& client) {
      return client.sender.port == sender.port &&
             std::memcmp(&client.sender.address, &sender.address, sender.address_size) == 0;
    });
    if (known != clients_.end()) {
      known->sender = sender;
      clients_.splice(clients_.begin(), clients_, known);
    } else {
      if (clients_.size() == most_clients) clients_.pop_back();
      clients_.push_front({sender, tunnel_ ? Fd() : socket_for(sender.port->guest), ++last_id_});
    }
    return clients_.front();
  }

  std::vector<Port> ports_;
  std::optional<Tunnel> tunnel_;
  std::uint32_t last_id_ = 0;
  std::list<Client> clients_;  // The last to have sent comes first.
  std::array<char, 65535> buffer_{};
};

void relay_in_background(std::span<char*> words) {
  std::optional<Tunnel> tunnel;
  if (words.size() >= 3 && words[0] == std::string_view("--tunnel")) {
    tunnel.emplace(words[1], read_file(words[2]));
    words = words.subspan(3);
  }
  std::vector<Port> ports;
  for (; words.size() >= 4; words = words.subspan(4)) ports.push_back(open_port(words));
  if (ports.empty()) throw Error("no port to relay");
  if (tunnel) tunnel->open();
  // It stays in its process group, through which vprov ends it.
  const pid_t child = ::fork();
  if (child < 0) throw_errno("cannot start the relay for UDP");
  if (child > 0) return;
  const auto nothing = open_file("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nothing.get(), stream);
  for (Relay relay(std::move(ports), std::move(tunnel));;) relay.pass_waiting_datagrams();
}

}  // namespace
}  // namespace vprov::udp

int main(int count, char** words) {
  try {
    vprov::udp::relay_in_background(std::span(words, count).subspan(1));
    return 0;
  } catch (const vprov::Error& error) {
    vprov::print_text(stderr, error.problems().front().what + "\n");
    return 1;
  }
}
