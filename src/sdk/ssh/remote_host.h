#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/process.h"
#include "sdk/provider.h"

namespace vprov::ssh {

// The host of an engine, reached with the user's own ssh: their config, agent and known_hosts hold, and
// nothing is asked. One login serves a whole run of vprov, and is made again if it drops. Thread-safe.
class RemoteHost {
 public:
  // What is empty or 0 is left to the user's ssh config.
  struct Address {
    std::string host;
    std::string user;
    int port = 0;
    fs::path key_file;
    std::string proxy_command;
    std::vector<std::string> options;  // Arguments for ssh. They win over vprov's own.
    std::string program = "ssh";
  };

  // Contacts nothing until it is used.
  explicit RemoteHost(Address address);
  RemoteHost(const RemoteHost&) = delete;
  RemoteHost& operator=(const RemoteHost&) = delete;
  ~RemoteHost();

  const Address& address() const { return address_; }
  std::string name() const;  // "user@host:port", for messages.

  // Logs in unless there is a login. Throws an Error that names the cause and the remedy.
  void connect(const std::stop_token& stop = {});
  // Whether a login has dropped, or drops within a moment. Ask it when a carried connection breaks.
  bool has_dropped();
  std::size_t drops();  // How many have, so far.
  Error dropped() const;

  // Runs `words` there, and returns their status. Throws dropped() if the connection goes meanwhile.
  int run(const std::vector<std::string>& words, const Streams& streams);
  Captured capture(const std::vector<std::string>& words, const std::string& input = {},
                   const std::stop_token& stop = {});
  // The ssh that run() starts. Beyond sshd's MaxSessions, it logs in by itself.
  Program program(const std::vector<std::string>& words, const std::stop_token& stop = {});

  // A socket here that leads to `target` there: a socket's path, or "host:port". It takes none of sshd's
  // sessions. The path stays the same; call it before each use, since it also mends a dropped login.
  // If sshd forbids forwarding, or nothing listens at `target`, each connection is closed at once.
  fs::path carry(const std::string& target, const std::stop_token& stop = {});

  // An ssh with a login of its own, for what outlives this run. `first` wins over the other options. It ends
  // in the destination, so a remote command may follow.
  Program client(const std::vector<std::string>& first) const;
  // A ProxyCommand that reaches a guest through this host, with a login of its own: for other programs.
  std::string proxy_command() const;
  // The same for vprov's own clients. It uses this run's login while there is one.
  std::string shared_proxy_command() const;
  SshRoute route() const { return {name(), proxy_command(), shared_proxy_command()}; }

 private:
  struct Shared;

  std::vector<std::string> sharing() const;
  std::string proxy_command(const std::vector<std::string>& first) const;
  void log_in(const std::stop_token& stop);

  Address address_;
  std::unique_ptr<Shared> shared_;
};

}  // namespace vprov::ssh
