#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "sdk/ssh/remote_host.h"

namespace vprov::docker {

// A socket here, each of whose connections runs `docker system dial-stdio` on the engine's host. It is the
// docker program's own way, and works where sshd forwards nothing.
class Dialer {
 public:
  Dialer(ssh::RemoteHost& host, std::string command);

  fs::path socket() const;
  std::size_t breaks() const { return breaks_; }  // How often ssh has lost such a connection.
  std::string last_complaint();

 private:
  void dial(const Fd& client, const std::stop_token& stop);
  // One of the free sessions or else of the free logins, by the count that it was taken from.
  using Place = std::unique_ptr<int, std::function<void(int*)>>;
  Place take_place(const std::stop_token& stop);

  // By default, sshd gives a login 10 sessions, and turns logins away while 10 are under way. A session that
  // is refused becomes a login, so these two together stay below that.
  static constexpr int most_sessions = 6;
  static constexpr int most_logins_under_way = 3;

  ssh::RemoteHost& host_;
  std::string command_;
  Fd socket_file_;  // It is in no folder, so that a kill leaves nothing behind.
  std::atomic<std::size_t> breaks_ = 0;
  std::mutex mutex_;
  std::condition_variable_any freed_;
  int free_sessions_ = most_sessions;
  int free_logins_ = most_logins_under_way;
  std::string complaint_;
  std::jthread accepting_;  // Last, so that it ends first.
};

}  // namespace vprov::docker
