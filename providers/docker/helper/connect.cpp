// vprov-connect [PORT ADDRESS...]: joins its input and output to the first of the addresses at which that TCP
// port answers. It runs in a container on a remote engine, once for each connection to a forwarded port.
#include <netinet/tcp.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/streams/ip_socket.h"

namespace {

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
  for (int at = 2; at < count && server < 0; ++at)
    server = vprov::connect_to_port(words[at], std::atoi(words[1]));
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
