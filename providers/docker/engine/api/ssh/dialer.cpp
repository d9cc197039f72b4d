#include "engine/api/ssh/dialer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/live_input.h"
#include "base/text.h"
#include "base/workers.h"
#include "sdk/net/port_server.h"
#include "sdk/ssh/connection.h"

namespace vprov::docker {
namespace {

Fd listen_at(const fs::path& path) {
  Fd listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  path.string().copy(address.sun_path, sizeof address.sun_path - 1);
  if (::bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      ::listen(listener.get(), SOMAXCONN) != 0) {
    throw_errno("cannot listen at " + path.string());
  }
  return listener;
}

// A place that has been taken from a semaphore, until it is reset.
auto held(std::counting_semaphore<>& places) {
  const auto release = [](std::counting_semaphore<>* taken) { taken->release(); };
  return std::unique_ptr<std::counting_semaphore<>, decltype(release)>(&places);
}

}  // namespace

Dialer::Dialer(ssh::RemoteHost& host, std::string command) : host_(host), command_(std::move(command)) {
  std::vector<Fd> listeners;
  const TemporaryFolder folder("/tmp");  // A socket's path must be short.
  listeners.push_back(listen_at(folder.path() / "engine"));
  socket_file_ = open_file(folder.path() / "engine", O_PATH);
  accepting_ = std::jthread([this, listeners = std::move(listeners)](const std::stop_token& stop) {
    const auto serve = [&](std::size_t /*listener*/, const Fd& client, const std::stop_token& own_stop) {
      // The client sees the connection end, and says so.
      problems_of([&] { dial(client, own_stop); });
    };
    accept_clients(listeners, serve, stop);
  });
}

fs::path Dialer::socket() const {
  return fmt::format("/proc/{}/fd/{}", ::getpid(), socket_file_.get());
}

void Dialer::dial(const Fd& client, const std::stop_token& stop) {
  LiveInput live({}, client.get());
  std::istream input(&live);
  std::string said;
  const auto pass_on = [&](Stream stream, std::string_view bytes) {
    stream == Stream::out ? write_all(client, bytes) : ssh::keep_tail(said, bytes);
  };
  const Streams streams{&input, pass_on, stop};
  int status = 0;
  if (sessions_.try_acquire()) {
    const auto session = held(sessions_);
    auto ssh = host_.program({}, stop);
    ssh.argv.back() = command_;  // Letter for letter, for a key that may run nothing else.
    status = run_program(ssh, streams);
  } else {
    status = run_with_own_login(streams);
  }
  if (status == 255) ++breaks_;
  const std::scoped_lock lock(mutex_);
  if (status != 0) complaint_ = trim(said);
}

int Dialer::run_with_own_login(Streams streams) {
  auto ssh = host_.client({"-oPermitLocalCommand=yes", "-oLocalCommand=echo vprov-logged-in >&2"});
  ssh.argv.push_back(command_);
  logins_.acquire();
  auto under_way = held(logins_);
  streams.output = [&, pass_on = streams.output](Stream stream, std::string_view bytes) {
    under_way.reset();
    pass_on(stream, bytes);
  };
  return run_program(ssh, streams);
}

std::string Dialer::last_complaint() {
  const std::scoped_lock lock(mutex_);
  return complaint_;
}

}  // namespace vprov::docker
