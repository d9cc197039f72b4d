#include "config/daemon/daemon.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/number.h"
#include "base/formats/percent.h"
#include "base/text.h"
#include "config/reader.h"

namespace vprov::libvirt {
namespace {

// Removes from `text` what follows the first `mark`, and returns that.
std::string cut_from(std::string& text, std::string_view mark) {
  const auto at = text.find(mark);
  if (at == std::string::npos) return {};
  auto rest = text.substr(at + mark.size());
  text.erase(at);
  return rest;
}

// ssh hands host and user to the shell that runs a ProxyCommand.
bool is_fit_for_ssh(const std::string& word) {
  return !word.starts_with('-') && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 || c > 127 || std::string_view("._-:@%+").find(char(c)) != std::string::npos;
  });
}

void read_authority(std::string authority, Daemon& daemon) {
  if (const auto at = authority.rfind('@'); at != std::string::npos) {
    daemon.user = percent_decoded(authority.substr(0, at));
    authority.erase(0, at + 1);
  }
  const bool is_ipv6 = authority.starts_with('[') && authority.find(']') != std::string::npos;
  auto port = cut_from(authority, is_ipv6 ? "]" : ":");
  daemon.port = is_ipv6 && port.starts_with(':') ? port.substr(1) : port;
  daemon.host = percent_decoded(authority.substr(is_ipv6 ? 1 : 0));
}

// Those at which libvirt looks by itself.
bool is_usual_socket(const std::string& path) {
  for (const std::string folder : {"/run/libvirt/", "/var/run/libvirt/"}) {
    if (path == folder + "libvirt-sock" || path == folder + "virtqemud-sock") return true;
  }
  return path.empty();
}

}  // namespace

std::string uri_escaped(const std::string& text) {
  return replace_all(file_name_for(text), "%2F", "/");
}

std::string uri_host(const std::string& host) {
  const auto escaped = replace_all(uri_escaped(host), "%3A", ":");
  return host.find(':') == std::string::npos ? escaped : "[" + escaped + "]";
}

Daemon Daemon::at(const std::string& uri, const Location& where) {
  Daemon daemon{.uri = replace_all(uri, " ", "%20")};
  auto scheme = uri;
  for (auto name : split(replace_all(cut_from(scheme, "?"), ";", "&"), '&')) {
    const auto value = cut_from(name, "=");
    if (!name.empty()) daemon.parameters[name] = percent_decoded(value);
  }
  auto authority = cut_from(scheme, "://");
  const auto path = cut_from(authority, "/");
  read_authority(authority, daemon);
  const auto transport = cut_from(scheme, "+");

  if (daemon.user.find(':') != std::string::npos) {
    throw Error(where, "libvirt's URI holds a password", "Leave it out, and log in with a key.");
  }
  const auto refusal = [&](const char* cause, const char* hint) {
    return Error(where, fmt::format("cannot use libvirt at '{}': {}", uri, cause), hint);
  };
  const auto* examples = R"(Name a daemon like "qemu:///system" or "qemu+ssh://USER@HOST/system".)";
  if (scheme != "qemu" || !is_among(path, {"system", "session"})) {
    throw refusal("vprov runs machines with libvirt's QEMU driver", examples);
  }
  if (authority.empty() && is_among(transport, {"", "unix"})) {
    daemon.kind = path == "session" ? Kind::session : Kind::system;
    return daemon;
  }
  if (!is_among(transport, {"ssh", "libssh", "libssh2"})) {
    throw refusal("a remote daemon's machines can only be reached by SSH",
                  "Set libvirt.connect_via_ssh = true, or let the URI start with qemu+ssh://.");
  }
  if (path == "session") throw refusal("a remote daemon must be its host's system daemon", examples);
  if (daemon.host.empty()) daemon.host = "localhost";
  if (!is_fit_for_ssh(daemon.host) || !is_fit_for_ssh(daemon.user)) {
    throw refusal("its host or user is not a valid name", examples);
  }
  if (!daemon.port.empty() && parse_number<std::uint16_t>(daemon.port).value_or(0) == 0) {
    throw refusal("its port is not a number from 1 to 65535", examples);
  }
  daemon.kind = Kind::remote;
  return daemon;
}

std::string Daemon::parameter(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

std::string Daemon::name() const {
  const auto socket = parameter("socket");
  return fmt::format("qemu{}://{}{}/{}{}", is_remote() ? "+ssh" : "", uri_host(host),
                     is_among(port, {"", "22"}) ? "" : ":" + port, is_session() ? "session" : "system",
                     is_usual_socket(socket) ? "" : "?socket=" + uri_escaped(socket));
}

}  // namespace vprov::libvirt
