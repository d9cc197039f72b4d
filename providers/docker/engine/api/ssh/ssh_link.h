#pragma once

#include <functional>
#include <optional>

#include "engine/api/endpoint.h"
#include "engine/api/ssh/dialer.h"
#include "sdk/net/host_subnets.h"

namespace vprov::docker {

// The way to an ssh:// engine: a socket here that leads to its own. sshd forwards that if it may, which costs
// a connection no process and none of sshd's sessions. Otherwise a Dialer stands in.
class SshLink {
 public:
  // Returns once `answers` has found an engine behind socket(). If there is none, an Error says why.
  SshLink(const Endpoint& endpoint, const std::function<bool(const fs::path& socket)>& answers);

  // Always the same path. Call it before each use: it logs in again if the connection has dropped.
  fs::path socket(const std::stop_token& stop = {});
  // Grows whenever a connection is lost.
  std::size_t breaks() { return host_.drops() + (dialer_ ? dialer_->breaks() : 0); }
  ssh::RemoteHost& host() { return host_; }

  std::string describe() const;
  std::vector<HostSubnet> subnets();

 private:
  ssh::RemoteHost host_;
  std::string far_socket_;
  std::optional<Dialer> dialer_;
};

}  // namespace vprov::docker
