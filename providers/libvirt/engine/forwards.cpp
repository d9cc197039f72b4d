#include "engine/forwards.h"

#include <fmt/core.h>
#include <netdb.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "base/text.h"
#include "embedded/forward.sh.h"
#include "engine/connection.h"

namespace vprov::libvirt {
namespace {

// No descriptor if the port is in use.
Fd reserve_port(const Forward& forward, int port) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(forward.host_address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0) {
    throw Error(forward.where, fmt::format("'{}' is not an IP address", forward.host_address));
  }
  const std::unique_ptr<addrinfo, Releaser<::freeaddrinfo>> address(found);
  Fd socket(::socket(address->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (::bind(socket.get(), address->ai_addr, address->ai_addrlen) == 0 && ::listen(socket.get(), 1) == 0) {
    return socket;
  }
  const int cause = errno;
  if (cause == EADDRINUSE) return {};
  throw Error(
      forward.where,
      fmt::format("cannot listen on {} port {}: {}", forward.host_address, port,
                  std::generic_category().message(cause)),
      cause == EACCES ? "Choose a host port above 1023." : "Give host_ip: one of the host's addresses.");
}

bool is_forwarder_alive(const fs::path& folder) {
  return fs::exists(folder / "forward.pid") && !FileLock::try_take(folder / "forward.lock");
}

void wait_until_listening(const fs::path& folder, Task& task) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(120);
  while (!fs::exists(folder / "forward.ready")) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw Error(fmt::format("cannot forward ports: {}", trim(read_file(folder / "forward.log"))),
                  "Run `vprov up` to try again.");
    }
    pause_for(Seconds(0.02), task.stop());
  }
}

}  // namespace

Forwards::Forwards(const Config& config) {
  for (const auto& forward : config.forwards) {
    ports_.push_back({forward, forward.host, reserve_port(forward, forward.host)});
  }
  // Only now, so that a correction never takes a port that another line asks for.
  for (auto& [forward, host, reservation] : ports_) {
    for (int spare = config.first_spare_port;
         !reservation && forward.auto_correct && spare <= config.last_spare_port; ++spare) {
      host = spare;
      reservation = reserve_port(forward, spare);
    }
    if (reservation) continue;
    throw Error(forward.where, fmt::format("the host's port {} is in use", forward.host),
                forward.auto_correct ? "So are all of config.vm.usable_port_range: widen it."
                                     : "Choose another, or add auto_correct: true.");
  }
}

void Forwards::start(const ssh::Target& target, Task& task) {
  if (ports_.empty()) return;
  const auto& folder = target.machine.folder;
  auto program = ssh::client(target);
  auto& argv = program.argv;
  argv.insert(argv.begin() + 1,
              {"-N", "-oExitOnForwardFailure=yes", "-oServerAliveInterval=5", "-oServerAliveCountMax=6",
               "-oPermitLocalCommand=yes", "-oLocalCommand=touch forward.ready"});
  argv.insert(argv.begin(), {"sh", "-c", std::string(embedded::forward_sh), "vprov-forward"});
  Json listed = Json::array();
  for (const auto& [forward, host, reservation] : ports_) {
    const auto& guest_address = forward.guest_address.empty() ? target.access.host : forward.guest_address;
    argv.push_back(
        fmt::format("-L[{}]:{}:[{}]:{}", forward.host_address, host, guest_address, forward.guest));
    listed.push_back(Json::array({forward.host_address, host, forward.guest}));
    task.say(fmt::format("forwarding {}:{} to port {}{}", forward.host_address, host, forward.guest,
                         host == forward.host ? "" : fmt::format(", since {} is in use", forward.host)));
  }
  argv.push_back(ssh::destination(target));
  program.folder = folder;

  write_atomically(folder / "forward.json", to_text(listed));
  ports_.clear();
  try {
    if (const auto result = capture(program, {}, task.stop()); result.status != 0) {
      throw Error(fmt::format("cannot forward ports: {}", trim(result.err)));
    }
    wait_until_listening(folder, task);
  } catch (...) {
    stop(folder);
    throw;
  }
}

bool Forwards::are_up(const fs::path& folder) {
  return fs::exists(folder / "forward.ready") && is_forwarder_alive(folder);
}

std::vector<ForwardedPort> Forwards::list(const fs::path& folder) {
  std::vector<ForwardedPort> ports;
  if (!is_forwarder_alive(folder)) return ports;
  for (const auto& row : Json::parse(read_file(folder / "forward.json"))) {
    ports.push_back({row.at(0), row.at(1), row.at(2)});
  }
  return ports;
}

void Forwards::stop(const fs::path& folder) {
  if (is_forwarder_alive(folder)) {
    const int group = std::atoi(read_file(folder / "forward.pid").c_str());
    // Its ports are free only once its processes are gone.
    for (int attempt = 0; attempt < 100 && group > 1 && ::kill(-group, SIGKILL) == 0; ++attempt) {
      pause_for(Seconds(0.01), {});
    }
  }
  for (const auto* name : {"forward.pid", "forward.ready", "forward.json"}) fs::remove(folder / name);
}

}  // namespace vprov::libvirt
