#include "sdk/ssh/forwards.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <mutex>
#include <set>

#include "base/text.h"
#include "embedded/sdk/ssh/forward.sh.h"
#include "sdk/guest/helpers.h"
#include "sdk/modules.h"
#include "sdk/net/host_ports.h"
#include "sdk/ssh/login.h"

namespace vprov::ssh {
namespace {

// The id may be from before a reboot of the host, and the lock held for a moment by another command.
bool is_forwarder_group(int group, const fs::path& folder) {
  return std::ranges::any_of(fs::directory_iterator("/proc"), [&](const fs::directory_entry& process) {
    const int pid = std::atoi(process.path().filename().c_str());
    std::error_code gone;
    return pid > 0 && ::getpgid(pid) == group && fs::equivalent(process.path() / "cwd", folder, gone);
  });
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

// Datagrams cannot take the route, so they travel in a login to the guest.
void add_tunnel(const Target& target, std::vector<std::string>& relay) {
  std::vector<std::string> ports;
  for (std::size_t at = 3; at < relay.size(); at += 4) ports.insert(ports.end(), {relay[at], relay[at + 1]});
  const auto outlet = library_folder() / "vprov-udp-outlet";
  auto ssh = client(target).argv;
  ssh.insert(ssh.begin() + 1, {"-oServerAliveInterval=5", "-oServerAliveCountMax=6"});
  ssh.insert(ssh.end(),
             {destination(target),
              remote_command({"sh", "-c", helper_runner(join(ports, " "), fs::file_size(outlet))})});
  relay.insert(relay.begin() + 1, {"--tunnel", "exec " + shell_join(ssh), outlet});
}

// A port is unbound between vprov's hold on it and its forwarder's. Meanwhile no other machine may take it as
// a spare one.
class PortHandover {
 public:
  explicit PortHandover(const std::vector<Forwards::Port>& ports) : ports_(ports) {
    const std::scoped_lock lock(mutex);
    for (const auto& port : ports_) under_way.insert(port.host);
  }
  PortHandover(const PortHandover&) = delete;
  PortHandover& operator=(const PortHandover&) = delete;
  ~PortHandover() {
    const std::scoped_lock lock(mutex);
    for (const auto& port : ports_) under_way.erase(under_way.find(port.host));
  }

  static Fd hold_other(const PortSpec& port, int host) {
    const std::scoped_lock lock(mutex);
    return port.auto_correct && under_way.contains(host) ? Fd() : hold_host_port(port, host);
  }

 private:
  static inline std::mutex mutex;
  static inline std::multiset<int> under_way;
  const std::vector<Forwards::Port>& ports_;
};

}  // namespace

Forwards::Forwards(const std::vector<PortSpec>& ports, PortRange spare) {
  const auto hosts = choose_host_ports(ports, spare, [&](const PortSpec& port, int host) {
    return static_cast<bool>(held_.emplace_back(PortHandover::hold_other(port, host)));
  });
  for (const auto& port : ports) {
    const int host = hosts[ports_.size()];
    ports_.push_back({port, host != 0 ? host : number_of_port(held_.emplace_back(hold_host_port(port, 0)))});
  }
}

void Forwards::start(const Target& target, Task& task) {
  if (ports_.empty()) return;
  auto program = client(target);
  auto& argv = program.argv;
  argv.insert(argv.begin() + 1,
              {"-N", "-oExitOnForwardFailure=yes", "-oServerAliveInterval=5", "-oServerAliveCountMax=6",
               "-oPermitLocalCommand=yes", "-oLocalCommand=touch forward.ready"});
  std::vector<std::string> relay{library_folder() / "vprov-udp-relay"};
  for (const auto& [forward, host] : ports_) {
    const auto& address = forward.guest_address.empty() ? target.access.host : forward.guest_address;
    const auto far = aim_ ? aim_(forward) : SshAccess{address, forward.guest};
    if (forward.protocol == "udp") {
      relay.insert(relay.end(),
                   {forward.host_address, std::to_string(host), far.host, std::to_string(far.port)});
    } else {
      argv.push_back(fmt::format("-L[{}]:{}:[{}]:{}", forward.host_address, host, far.host, far.port));
    }
  }
  argv.push_back(destination(target));
  if (target.access.route && relay.size() > 1) add_tunnel(target, relay);
  start(std::move(program), target.machine.folder, task, relay.size() > 1 ? shell_join(relay) : ":");
}

void Forwards::start(Program program, const fs::path& folder, Task& task, const std::string& relay) {
  Json listed = Json::array();
  for (const auto& [forward, host] : ports_) {
    const bool is_udp = forward.protocol == "udp";
    listed.push_back(Json::array({forward.host_address, host, forward.guest, forward.protocol}));
    task.say(fmt::format(
        "forwarding {}:{} to {}port {}{}", forward.host_address, host, is_udp ? "UDP " : "", forward.guest,
        host == forward.host || forward.host == 0 ? "" : fmt::format(", since {} is in use", forward.host)));
  }
  program.argv.insert(program.argv.begin(),
                      {"sh", "-c", std::string(embedded::forward_sh), "vprov-forward", relay});
  program.folder = folder;

  write_atomically(folder / "forward.json", to_text(listed));
  const PortHandover handover(ports_);
  held_.clear();
  try {
    if (const auto result = capture(program, {}, task.stop()); result.status != 0) {
      const bool is_foreign = result.err.find("exec format error") != std::string::npos;
      throw Error(
          fmt::format("cannot forward ports: {}", trim(result.err)),
          is_foreign ? "On a remote engine, UDP needs a machine of this computer's architecture." : "");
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
    ports.push_back({row.at(0), row.at(1), row.at(2), row.size() > 3 ? row.at(3) : "tcp"});
  }
  return ports;
}

void Forwards::stop(const fs::path& folder) {
  if (is_forwarder_alive(folder)) {
    const int group = std::atoi(read_file(folder / "forward.pid").c_str());
    const bool is_ours = group > 1 && is_forwarder_group(group, folder);
    // Its ports are free only once its processes are gone.
    for (int attempt = 0; attempt < 100 && is_ours && ::kill(-group, SIGKILL) == 0; ++attempt) {
      pause_for(Seconds(0.01), {});
    }
  }
  for (const auto* name : {"forward.pid", "forward.ready", "forward.json"}) fs::remove(folder / name);
}

}  // namespace vprov::ssh
