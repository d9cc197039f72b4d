// docker-forward ENGINE CERTIFICATES verify|trust CONTAINER FORWARD...
// docker-forward ENGINE CERTIFICATES verify|trust CONTAINER -- COMMAND...
//
// Each FORWARD is HOST_ADDRESS HOST_PORT GUEST_PORT GUEST_ADDRESSES.
//
// Carries each connection to a host port into a container on a remote engine. sdk/ssh/forward.sh runs it.
// The second form gives its own input and output to a command there, as the tunnel of vprov-udp-relay.
#include <unistd.h>

#include "base/streams/live_input.h"
#include "config/remote_request.h"
#include "engine/exec/exec.h"
#include "sdk/net/port_server.h"

namespace vprov::docker {
namespace {

void carry(Engine& engine, const std::string& container, const std::vector<std::string>& command, int from,
           const Fd& to) {
  const LiveInput input({}, from);
  const auto pass_on = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::out) write_all(to, bytes);
  };
  Exec(engine, container, {{"Cmd", command}, {"AttachStdin", true}, {"User", "0"}}, {})
      .exchange({from, [&] { return input.read_some(); }}, pass_on, {}, [] { return false; });
}

void forward(const std::vector<std::string>& words) {
  const auto& container = words.at(3);
  Engine engine(endpoint_at(words[0], words[1], words[2] == "verify"));
  const auto rest = std::span(words).subspan(4);
  if (!rest.empty() && rest[0] == "--")
    return carry(engine, container, {rest.begin() + 1, rest.end()}, STDIN_FILENO, Fd(STDOUT_FILENO));
  serve_forwarded_ports(rest, [&](std::vector<std::string> command, const Fd& client) {
    command.insert(command.begin(), connector_file);
    carry(engine, container, command, client.get(), client);
  });
}

}  // namespace
}  // namespace vprov::docker

int main(int count, char** words) {
  vprov::report_failure([&] { vprov::docker::forward({words + 1, words + count}); });
  return 1;
}
