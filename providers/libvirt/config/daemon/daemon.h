#pragma once

#include <map>
#include <string>

#include "base/error.h"

namespace vprov::libvirt {

// The libvirt daemon that a URI leads to.
struct Daemon {
  enum class Kind {
    system,   // This computer's, which runs as root.
    session,  // This user's own.
    remote,   // The system daemon of a host that is reached by SSH, even if that host is this computer.
  };

  // Throws if vprov cannot run machines there.
  static Daemon at(const std::string& uri, const Location& where = {});

  std::string uri = "qemu:///system";
  Kind kind = Kind::system;
  std::string user;  // These three are empty if they are left to ssh.
  std::string host;
  std::string port;
  std::map<std::string, std::string> parameters;
  std::string proxy_command;  // The file's own way to the guests.
  std::string processor;      // Its host's, in QEMU's words. Empty: as this computer's.

  bool is_remote() const { return kind == Kind::remote; }
  bool is_session() const { return kind == Kind::session; }
  // Without networks of libvirt's, the host reaches a guest only through ports. See engine/net/networks.h.
  bool has_networks() const { return !is_session(); }
  // If so, its QEMU can open what the user can, and nobody else uses it.
  bool runs_as_user() const { return is_session(); }
  std::string parameter(const std::string& name) const;
  // The URI, less all that only says how to log in. Two URIs with the same name lead to the same daemon.
  std::string name() const;
};

// `text` as a part of a URI. Slashes stay.
std::string uri_escaped(const std::string& text);
std::string uri_host(const std::string& host);

}  // namespace vprov::libvirt
