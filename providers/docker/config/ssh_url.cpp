#include "config/ssh_url.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/formats/number.h"
#include "base/formats/percent.h"

namespace vprov::docker {

SshUrl SshUrl::parse(std::string_view url) {
  auto rest = url.substr(std::min(url.size(), std::string_view("ssh://").size()));
  SshUrl parsed;
  if (const auto at = rest.substr(0, rest.find('/')).rfind('@'); at != std::string_view::npos) {
    parsed.user = percent_decoded(rest.substr(0, at));
    rest.remove_prefix(at + 1);
  }
  // A slash in a password would pass for the start of the path.
  const bool hides_password = rest.find('@') != std::string_view::npos && rest.find(':') < rest.find('/');
  if (hides_password || parsed.user.find(':') != std::string::npos) {
    throw Error("the engine's ssh:// address cannot hold a password",
                "Remove it, and log in with a key: `ssh-copy-id` installs one.");
  }
  const auto refuse = [&](std::string_view why) {
    return Error(fmt::format("'{}' is not a valid address of an engine: {}", url, why),
                 "Write it like ssh://USER@HOST:PORT/PATH/TO/docker.sock. Only the host is needed.");
  };
  // Podman's way to ask that the host key be checked, as it always is.
  if (const std::string_view secure = "?secure=true"; rest.ends_with(secure))
    rest.remove_suffix(secure.size());
  if (rest.find_first_of("?#") != std::string_view::npos) throw refuse("it can have no query or fragment");

  auto host = rest.substr(0, rest.find('/'));
  if (rest.size() > host.size() + 1) parsed.socket = percent_decoded(rest.substr(host.size()));
  if (const auto colon = host.rfind(':'); colon != std::string_view::npos && !host.ends_with(']')) {
    const auto port = host.substr(colon + 1);
    parsed.port = parse_number<std::uint16_t>(port).value_or(0);
    if (!port.empty() && parsed.port == 0) throw refuse("its port must be a number from 1 to 65535");
    host = host.substr(0, colon);
  }
  const bool is_bracketed = host.starts_with('[') && host.ends_with(']');
  parsed.host = percent_decoded(is_bracketed ? host.substr(1, host.size() - 2) : host);
  if (parsed.host.empty()) throw refuse("it names no host");
  const auto is_control = [](unsigned char byte) { return byte < ' '; };
  if (std::ranges::any_of(parsed.user + parsed.host + parsed.socket, is_control))
    throw refuse("it holds a control character");
  return parsed;
}

}  // namespace vprov::docker
