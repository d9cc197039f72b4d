#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <stop_token>

#include "base/formats/timestamp.h"
#include "config/kubeconfig.h"

namespace vprov::kubernetes {

struct Credentials {
  std::vector<std::string> headers;
  std::string certificate;  // PEM.
  std::string key;
  bool operator==(const Credentials&) const = default;
};

// The credentials of a context's user. Any thread may call it.
class Login {
 public:
  explicit Login(const Context& context) : context_(context) {}

  // Runs the user's plugin if there are none yet, or if they have expired.
  Credentials current(const std::stop_token& stop);
  // The server has refused these. Returns whether there are others now.
  bool renew(const Credentials& refused, const std::stop_token& stop);

 private:
  void obtain(const std::stop_token& stop);

  const Context& context_;
  std::mutex mutex_;
  std::optional<Credentials> credentials_;
  std::optional<Timestamp> expiry_;
};

}  // namespace vprov::kubernetes
