#include "udp_relay/tunnel.h"

#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/error.h"
#include "base/streams/tail.h"

namespace vprov::udp {

Tunnel::Tunnel(std::string command, std::string first_input)
    : command_(std::move(command)), first_input_(std::move(first_input)) {}

// The command stays in the relay's process group, and so ends with it.
void Tunnel::start() {
  started_ = std::chrono::steady_clock::now();
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return;
  socket_ = Fd(ends[0]);
  const Fd theirs(ends[1]);
  std::signal(SIGCHLD, SIG_IGN);  // Nobody waits for it.
  if (::fork() == 0) {
    std::signal(SIGCHLD, SIG_DFL);
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO}) ::dup2(theirs.get(), stream);
    ::execl("/bin/sh", "sh", "-c", command_.c_str(), nullptr);
    ::_exit(127);
  }
  is_greeted_ = false;
  before_greeting_.clear();
  held_back_.clear();
  unsent_ = first_input_;
  reader_ = {};
}

void Tunnel::open() {
  for (start(); !is_greeted_; serve([](const Frame&) {})) {
    if (!socket_) throw Error("the tunnel for UDP has not started");
    auto watched = to_watch();
    ::poll(&watched, 1, -1);
  }
}

void Tunnel::send(const Frame& frame) {
  constexpr std::size_t most_waiting = 1 << 20;
  auto& queue = is_greeted_ ? unsent_ : held_back_;
  if (socket_ && queue.size() < most_waiting) queue += frame.bytes();
}

pollfd Tunnel::to_watch() const {
  return {socket_.get(), static_cast<short>(POLLIN | (unsent_.empty() ? 0 : POLLOUT)), 0};
}

void Tunnel::serve(const std::function<void(const Frame&)>& on_answer) {
  if (!socket_) {
    if (std::chrono::steady_clock::now() - started_ >= pause) start();
    return;
  }
  const auto sent = ::send(socket_.get(), unsent_.data(), unsent_.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
  unsent_.erase(0, sent < 0 && errno != EAGAIN ? unsent_.size() : std::max<ssize_t>(sent, 0));

  std::array<char, 65536> buffer;
  const auto count = ::recv(socket_.get(), buffer.data(), buffer.size(), MSG_DONTWAIT);
  if (count == 0 || (count < 0 && errno != EAGAIN)) socket_ = {};
  if (count <= 0) return;
  const std::string_view bytes(buffer.data(), count);
  if (is_greeted_) return reader_.read(bytes, on_answer);
  // The user's shell may have talked first.
  keep_tail(before_greeting_, bytes, greeting.size());
  is_greeted_ = before_greeting_ == greeting;
  if (is_greeted_) unsent_ += held_back_;
}

}  // namespace vprov::udp
