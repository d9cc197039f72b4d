#pragma once

#include <optional>
#include <string>

#include "sdk/ssh/login.h"
#include "sdk/ssh/master.h"

namespace vprov::ssh {

// Runs an ssh and keeps the end of what it says. If `timeout` runs out, it fails as ssh does, with 255.
Captured capture_within(Seconds timeout, const Program& program, const std::stop_token& stop);

// The one login that a machine's commands share, within a run of vprov and across runs.
class Connection {
 public:
  explicit Connection(Login login);

  const Login& login() const { return login_; }

  // Logs in afresh, leaving the old login to the commands that still use it. If that fails, returns why.
  std::optional<std::string> renew(Seconds timeout, const std::stop_token& stop);

  // Logs in unless there is a login that is as good as new. Returns ssh's options for using it.
  std::vector<std::string> open(const std::stop_token& stop);

  // An unattended ssh that uses it, without a destination.
  Program client(const std::stop_token& stop);
  Program program(const std::string& command, const std::stop_token& stop);

 private:
  std::optional<std::string> log_in(Seconds timeout, const std::stop_token& stop);
  bool is_current(const std::stop_token& stop);
  std::string digest_with(const std::string& login_files) const;
  void record(const std::string& digest) const;
  FileLock lock() const;

  Login login_;
  Master master_;
};

}  // namespace vprov::ssh
