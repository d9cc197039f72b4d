// vprov-udp-outlet ADDRESS PORT...: the far end of vprov-udp-relay's tunnel. It sends each frame of its input
// to the port that the frame names, and prints the answers as frames. It ends with its input.
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <list>
#include <vector>

#include "base/streams/ip_socket.h"
#include "udp_relay/frames.h"

namespace vprov::udp {
namespace {

SocketAddress destination(const char* address, const char* port) {
  const auto place = socket_address(address, std::atoi(port));
  if (!place) std::exit(2);
  return *place;
}

void pass_up(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = ::write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (count < 0) std::exit(1);
    bytes.remove_prefix(count);
  }
}

class Outlet {
 public:
  explicit Outlet(std::vector<SocketAddress> ports) : ports_(std::move(ports)) {}

  // False once the input has ended.
  bool pass_waiting_datagrams() {
    std::vector<pollfd> watched{{STDIN_FILENO, POLLIN, 0}};
    for (const auto& client : clients_) watched.push_back({client.socket, POLLIN, 0});
    ::poll(watched.data(), watched.size(), -1);
    for (auto next = watched.begin() + 1; const auto& client : clients_) {
      const auto size =
          (next++)->revents == 0 ? -1 : ::recv(client.socket, buffer_.data(), buffer_.size(), 0);
      if (size >= 0) pass_up(Frame{client.id, 0, {buffer_.data(), static_cast<std::size_t>(size)}}.bytes());
    }
    if (watched[0].revents == 0) return true;
    const auto count = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (count <= 0) return false;
    reader_.read({buffer_.data(), static_cast<std::size_t>(count)}, [&](const Frame& frame) { send(frame); });
    return true;
  }

 private:
  struct Client {
    std::uint32_t id;
    int socket;
  };

  void send(const Frame& frame) {
    if (frame.port >= ports_.size()) return;
    const auto& to = ports_[frame.port];
    if (const auto known = std::ranges::find(clients_, frame.client, &Client::id); known != clients_.end()) {
      clients_.splice(clients_.begin(), clients_, known);
    } else {
      if (clients_.size() == most_clients) {
        ::close(clients_.back().socket);
        clients_.pop_back();
      }
      clients_.push_front({frame.client, ::socket(to.any.sa_family, SOCK_DGRAM | SOCK_NONBLOCK, 0)});
    }
    if (const int socket = clients_.front().socket; ::connect(socket, &to.any, sizeof to) == 0) {
      ::send(socket, frame.datagram.data(), frame.datagram.size(), 0);
    }
  }

  std::vector<SocketAddress> ports_;
  std::list<Client> clients_;  // The last to have sent comes first.
  FrameReader reader_;
  std::array<char, 65535> buffer_{};
};

}  // namespace
}  // namespace vprov::udp

int main(int count, char** words) {
  using namespace vprov::udp;
  std::vector<vprov::SocketAddress> ports;
  for (int at = 1; at + 1 < count; at += 2) ports.push_back(destination(words[at], words[at + 1]));
  pass_up(greeting);
  for (Outlet outlet(std::move(ports)); outlet.pass_waiting_datagrams();) {
  }
}
