// vprov-connect [PORT ADDRESS...]: joins its input and output to the first of the addresses at which that TCP
// port answers. It runs in a container on a remote engine, once for each connection to a forwarded port.
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace {

int connect_to(const char* address, int port) {
  union {
    sockaddr_in6 v6;
    sockaddr_in v4;
    sockaddr any;
  } place{.v6 = {.sin6_family = AF_INET6, .sin6_port = htons(port)}};
  if (::inet_pton(AF_INET6, address, &place.v6.sin6_addr) != 1) {
    place.v4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    if (::inet_pton(AF_INET, address, &place.v4.sin_addr) != 1) return -1;
  }
  const int socket = ::socket(place.any.sa_family, SOCK_STREAM, 0);
  if (::connect(socket, &place.any, sizeof place) == 0) return socket;
  ::close(socket);
  return -1;
}

void pass_on(int from, int to) {
  std::array<char, 65536> buffer;
  for (ssize_t size = 0; (size = ::read(from, buffer.data(), buffer.size())) > 0;) {
    for (ssize_t done = 0; done < size;) {
      const auto count = ::write(to, &buffer[done], size - done);
      if (count < 0) return;
      done += count;
    }
  }
}

}  // namespace

int main(int count, char** words) {
  if (count < 2) return 0;  // vprov only asks whether it can run here.
  int server = -1;
  for (int at = 2; at < count && server < 0; ++at) server = connect_to(words[at], std::atoi(words[1]));
  if (server < 0) return 1;
  std::signal(SIGPIPE, SIG_IGN);
  const int on = 1;
  ::setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  std::thread([server] {
    pass_on(STDIN_FILENO, server);
    ::shutdown(server, SHUT_WR);
  }).detach();
  pass_on(server, STDOUT_FILENO);
  ::_exit(0);
}
