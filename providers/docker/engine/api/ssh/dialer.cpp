#include "engine/api/ssh/dialer.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "base/streams/live_input.h"
#include "base/streams/tail.h"
#include "base/streams/unix_socket.h"
#include "base/text.h"
#include "base/workers.h"
#include "sdk/net/port_server.h"

namespace vprov::docker {

Dialer::Dialer(ssh::RemoteHost& host, std::string command) : host_(host), command_(std::move(command)) {
  std::vector<Fd> listeners;
  const TemporaryFolder folder("/tmp");  // A socket's path must be short.
  listeners.push_back(listen_at_socket(folder.path() / "engine"));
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

Dialer::Place Dialer::take_place(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!freed_.wait(lock, stop, [&] { return free_sessions_ + free_logins_ > 0; })) throw Cancelled();
  auto& count = free_sessions_ > 0 ? free_sessions_ : free_logins_;
  --count;
  return {&count, [this](int* taken) {
            const std::scoped_lock giving_back(mutex_);
            ++*taken;
            freed_.notify_all();
          }};
}

void Dialer::dial(const Fd& client, const std::stop_token& stop) {
  auto place = take_place(stop);
  const bool has_own_login = place.get() == &free_logins_;
  auto ssh = has_own_login ? host_.client({"-oPermitLocalCommand=yes", "-oLocalCommand=echo >&2"})
                           : host_.program({}, stop);
  // The command goes letter for letter, for a key that may run nothing else.
  if (!has_own_login) ssh.argv.pop_back();
  ssh.argv.push_back(command_);

  LiveInput live({}, client.get());
  std::istream input(&live);
  std::string said;
  const auto pass_on = [&](Stream stream, std::string_view bytes) {
    if (has_own_login) place.reset();  // The LocalCommand speaks once the login is done.
    stream == Stream::out ? write_all(client, bytes) : keep_tail(said, bytes);
  };
  const int status = run_program(ssh, {&input, pass_on, stop});
  if (status == 255) ++breaks_;
  const std::scoped_lock lock(mutex_);
  if (status != 0) complaint_ = trim(said);
}

std::string Dialer::last_complaint() {
  const std::scoped_lock lock(mutex_);
  return complaint_;
}

}  // namespace vprov::docker
