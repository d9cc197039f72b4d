// vprov-switch FOLDER SOCKET...: returns once the folder's switch is connected to those sockets, at which
// QEMUs listen. It starts the switch in the background if there is none. That ends with its last QEMU.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "base/error.h"
#include "base/output.h"
#include "base/stop.h"
#include "base/streams/unix_socket.h"
#include "base/text.h"
#include "switch/lock.h"
#include "switch/switch.h"

namespace vprov::libvirt {
namespace {

// Whoever connects here makes the switch look for new sockets, and is told the names of all that it has.
const char* const control_socket = "control";

class Server {
 public:
  explicit Server(Fd control) : control_(std::move(control)) {}

  void run() {
    connect_new_sockets();
    while (!switch_.ports().empty()) pass_waiting_frames();
  }

 private:
  void connect_new_sockets() {
    std::error_code gone;
    for (const auto& entry : fs::directory_iterator(".", gone)) {
      const std::string name = entry.path().filename();
      const auto plug = Plug::of_socket(name);
      if (!plug || switch_.ports().contains(name)) continue;
      if (auto socket = connect_to_socket(name, SOCK_NONBLOCK)) switch_.add(name, *plug, std::move(socket));
    }
  }

  void answer_caller() {
    const Fd caller(::accept(control_.get(), nullptr, nullptr));
    connect_new_sockets();
    std::string names;
    for (const auto& [name, port] : switch_.ports()) names += name + "\n";
    ::send(caller.get(), names.data(), names.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  // False once the port is of no more use.
  bool read(Switch::Port& port) {
    const auto count = ::recv(port.socket.get(), buffer_.data(), buffer_.size(), 0);
    if (count <= 0) return count < 0 && errno == EAGAIN;
    if (!port.filter && !std::exchange(port.was_heard, true)) std::ofstream(port.plug.heard_mark()).close();
    return switch_.receive(port, {buffer_.data(), static_cast<std::size_t>(count)});
  }

  static void write(Switch::Port& port) {
    const auto count = ::send(port.socket.get(), port.outgoing.data(), port.outgoing.size(), MSG_NOSIGNAL);
    if (count > 0) port.outgoing.erase(0, count);
  }

  void pass_waiting_frames() {
    auto& ports = switch_.ports();
    std::vector<pollfd> watched;
    watched.reserve(ports.size() + 1);
    for (const auto& [name, port] : ports) {
      watched.push_back(
          {port.socket.get(), static_cast<short>(POLLIN | (port.outgoing.empty() ? 0 : POLLOUT)), 0});
    }
    watched.push_back({control_.get(), POLLIN, 0});
    if (::poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR)
      throw_errno("cannot wait for frames");
    std::vector<std::string> ended;
    for (auto next = watched.begin(); auto& [name, port] : ports) {
      const auto events = (next++)->revents;
      if ((events & POLLOUT) != 0) write(port);
      if ((events & (POLLHUP | POLLERR)) != 0 || ((events & POLLIN) != 0 && !read(port)))
        ended.push_back(name);
    }
    // First, since a QEMU that has been started again listens under the same names.
    for (const auto& name : ended) switch_.remove(name);
    if (watched.back().revents != 0) answer_caller();
  }

  Fd control_;
  Switch switch_;
  std::array<char, 1 << 17> buffer_{};
};

void start_switch_unless_running() {
  const auto lock = try_lock_switch(".");
  if (!lock) return;
  fs::remove(control_socket);
  auto control = listen_at_socket(control_socket, SOCK_NONBLOCK);
  const pid_t child = ::fork();
  if (child < 0) throw_errno("cannot start the switch");
  if (child > 0) return;
  ::setsid();
  const auto nothing = open_file("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) ::dup2(nothing.get(), stream);
  Server(std::move(control)).run();
  ::_exit(0);
}

std::vector<std::string> connected_sockets() {
  const auto control = connect_to_socket(control_socket, SOCK_NONBLOCK);
  std::string names;
  std::array<char, 4096> buffer{};
  for (pollfd answer{control.get(), POLLIN, 0}; control && ::poll(&answer, 1, 10'000) == 1;) {
    const auto count = ::recv(control.get(), buffer.data(), buffer.size(), 0);
    if (count <= 0) break;
    names.append(buffer.data(), count);
  }
  return split(names, '\n');
}

// QEMU starts to listen on a thread of its own, and the last switch may just be ending.
void connect_sockets(std::vector<std::string> missing) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
  while (true) {
    start_switch_unless_running();
    for (const auto& name : connected_sockets()) std::erase(missing, name);
    if (missing.empty()) return;
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error("QEMU does not listen at " + fs::absolute(missing.front()).string());
    }
    pause_for(Seconds(0.05), {});
  }
}

}  // namespace
}  // namespace vprov::libvirt

int main(int count, char** words) {
  try {
    if (count < 2) throw vprov::Error("vprov starts this for the machines of qemu:///session");
    ::closefrom(STDERR_FILENO + 1);  // The switch outlives whoever waits for these to close.
    vprov::fs::current_path(words[1]);
    vprov::libvirt::connect_sockets({words + 2, words + count});
    return 0;
  } catch (const std::exception& error) {
    vprov::print_text(stderr, std::string(error.what()) + "\n");
    return 1;
  }
}
