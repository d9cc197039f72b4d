#pragma once

#include <vector>

#include "model/networks.h"
#include "sdk/ssh/ssh.h"

namespace vprov::ssh {

// A machine's forwarded ports. In the background, one `ssh -L` carries TCP, and one vprov-udp-relay UDP.
class Forwards {
 public:
  struct Port {
    PortSpec wanted;
    int host = 0;
  };

  // Chooses the host ports, and holds them against other machines until start(). Throws if one is in use.
  Forwards(const std::vector<PortSpec>& ports, PortRange spare);

  // Says where ssh or the relay should send what comes to each port, if not to the target itself.
  void aim(std::function<SshAccess(const PortSpec&)> destination_of) { aim_ = std::move(destination_of); }

  // Returns once they listen.
  void start(const Target& target, Task& task);
  // The same with another program in place of ssh. It creates the file forward.ready once it listens.
  void start(Program program, const fs::path& folder, Task& task, const std::string& relay = ":");
  const std::vector<Port>& ports() const { return ports_; }

  // Each of these takes the machine's folder.
  static bool are_up(const fs::path& folder);
  static std::vector<ForwardedPort> list(const fs::path& folder);
  static void stop(const fs::path& folder);

 private:
  std::vector<Port> ports_;
  std::vector<Fd> held_;
  std::function<SshAccess(const PortSpec&)> aim_;
};

}  // namespace vprov::ssh
