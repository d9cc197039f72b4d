#include "engine/api/ssh/ssh_link.h"

#include <fmt/core.h>

#include "base/text.h"
#include "embedded/api/ssh/find_socket.sh.h"

namespace vprov::docker {
namespace {

struct FarEngine {
  std::string client = "docker";  // Empty if the host has none.
  std::string socket;             // Empty if it is not known.
  std::string state;
};

// A key that may run nothing but `docker system dial-stdio` gets no answer.
FarEngine find_far_engine(ssh::RemoteHost& host, const std::string& socket) {
  const auto answer = host.capture({"sh", "-c", std::string(embedded::find_socket_sh), "sh", socket});
  for (const auto& line : split(answer.out, '\n')) {
    const auto fields = split(line, '\t');
    if (fields.size() == 4 && fields[0] == "vprov-engine") return {fields[1], fields[2], fields[3]};
  }
  return {};
}

std::string dial_command(const std::string& client, const std::string& socket) {
  std::vector<std::string> words{client, "system", "dial-stdio"};
  if (!socket.empty())
    words.insert(words.begin() + 1, {client == "podman" ? "--url" : "--host", "unix://" + socket});
  return shell_join(words);
}

Error no_far_engine(const Endpoint& endpoint, const FarEngine& far, const std::string& complaint) {
  if (!far.socket.empty() && far.state == "missing") {
    return Error(
        fmt::format("the Docker engine is not running at {}: that host has no {}", endpoint.name, far.socket),
        "Start it there (`sudo systemctl start docker`), or add its socket's path to the address.");
  }
  if (far.state == "closed") {
    return Error(fmt::format("permission denied on the Docker socket {} at {}", far.socket, endpoint.name),
                 "Join the socket's group on that host: `sudo usermod -aG docker $USER`.");
  }
  if (far.client.empty()) {
    return Error(
        fmt::format("cannot reach Docker at {}: the engine has stopped, or sshd does not forward its "
                    "socket and the host has no docker program",
                    endpoint.name),
        "Start the engine there. Then install its docker program, or turn on AllowTcpForwarding and "
        "AllowStreamLocalForwarding in its sshd_config.");
  }
  return Error(
      fmt::format("cannot reach Docker at {}: {}", endpoint.name,
                  complaint.empty() ? "`docker system dial-stdio` gives no answer there" : complaint),
      "Check that `docker info` works on that host, and that its login shell prints nothing.");
}

}  // namespace

SshLink::SshLink(const Endpoint& endpoint, const std::function<bool(const fs::path& socket)>& answers)
    : host_({endpoint.ssh->host, endpoint.ssh->user, endpoint.ssh->port, endpoint.ssh_key}) {
  const auto far = find_far_engine(host_, endpoint.ssh->socket);
  far_socket_ = far.socket;
  // ssh would take a colon for the start of a port.
  if (far.state == "open" && far.socket.find(':') == std::string::npos && answers(socket())) return;
  if (!far.client.empty()) {
    dialer_.emplace(host_,
                    dial_command(far.client, far.client == "podman" ? far.socket : endpoint.ssh->socket));
    if (answers(socket())) return;
  }
  if (host_.drops() > 0) throw host_.dropped();
  throw no_far_engine(endpoint, far, dialer_ ? dialer_->last_complaint() : "");
}

fs::path SshLink::socket(const std::stop_token& stop) {
  if (!dialer_) return host_.carry(far_socket_, stop);
  host_.connect(stop);
  return dialer_->socket();
}

std::string SshLink::describe() const {
  return dialer_ ? "through `docker system dial-stdio`" : "through its socket " + far_socket_;
}

std::vector<HostSubnet> SshLink::subnets() {
  return subnets_in_route_table(host_.capture({"cat", "/proc/net/route"}).out);
}

}  // namespace vprov::docker
