#pragma once

#include <string>
#include <string_view>

namespace vprov::docker {

// ssh://[USER@]HOST[:PORT][/SOCKET]. What is empty or 0 is left to ssh, or to the far host.
struct SshUrl {
  std::string user;
  std::string host;
  int port = 0;
  std::string socket;

  static SshUrl parse(std::string_view url);
};

}  // namespace vprov::docker
