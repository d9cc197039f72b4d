#include "sdk/ssh/wait.h"

#include <fmt/core.h>
#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cstring>

#include "sdk/ssh/keys.h"

namespace vprov::ssh {
namespace {

// Returns why the port is not open, or nothing if it may be. TCP doubles the time between its own tries, so
// ssh alone could notice a booting guest seconds late.
std::optional<std::string> probe_port(const Login& login, Seconds timeout) {
  const addrinfo numeric{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(login.host.c_str(), std::to_string(login.port).c_str(), &numeric, &found) != 0) {
    return std::nullopt;
  }
  const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> address(found, ::freeaddrinfo);
  const Fd socket(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  int failure = ::connect(socket.get(), address->ai_addr, address->ai_addrlen) == 0 ? 0 : errno;
  if (failure == EINPROGRESS) {
    pollfd answered{socket.get(), POLLOUT, 0};
    socklen_t size = sizeof failure;
    failure = ETIMEDOUT;
    if (::poll(&answered, 1, static_cast<int>(timeout.count() * 1000)) == 1) {
      ::getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &failure, &size);
    }
  }
  if (failure == 0) return std::nullopt;
  return fmt::format("{} port {}: {}", login.host, login.port, std::strerror(failure));
}

bool is_denial(const std::string& failure) {
  return failure.find("Permission denied") != std::string::npos ||
         failure.find("Too many authentication failures") != std::string::npos;
}

// Also a login that sshd cut short, as it does while the guest is still booting.
bool is_held_against_us(const std::string& failure) {
  return is_denial(failure) || (failure.find("Connection closed by") != std::string::npos &&
                                failure.find("kex_exchange_identification") == std::string::npos);
}

// Waiting cures neither a mistake in the options nor a wrong host key.
bool is_final(const std::string& failure) {
  return std::ranges::any_of(
      std::array{"command-line", "usage: ssh", "configuration option", "Host key verification failed"},
      [&](const char* sign) { return failure.find(sign) != std::string::npos; });
}

}  // namespace

Seconds Penalties::pause_after_failure(Seconds now) {
  constexpr Seconds each(5);
  constexpr Seconds safe_to_owe(8);  // One more failure, and a knock at the port, stay below 15 s.
  paid_at_ = std::max(paid_at_, now) + each;
  return std::max(paid_at_ - now - safe_to_owe, Seconds(1));
}

std::optional<std::string> retry_login(Connection& connection, Seconds timeout, const std::stop_token& stop,
                                       const std::function<void(const std::string&)>& between) {
  const auto& login = connection.login();
  const auto start = std::chrono::steady_clock::now();
  const auto waited = [&] { return Seconds(std::chrono::steady_clock::now() - start); };
  bool port_is_open = !login.is_direct() || login.route;
  std::string reason;
  Penalties penalties;
  do {
    // The knock grows more patient, for the sake of a distant guest.
    auto failure = port_is_open ? std::nullopt : probe_port(login, Seconds(0.2) + waited() / 200);
    port_is_open = !failure;
    if (port_is_open) failure = connection.renew(std::max(timeout - waited(), Seconds(5)), stop);
    if (!failure) return std::nullopt;
    reason = *failure;
    if (is_final(reason)) {
      throw Error(login.settings.where, fmt::format("cannot log in to {}: {}", login.machine, reason),
                  "Check config.ssh.");
    }
    between(reason);
    pause_for(is_held_against_us(reason) ? penalties.pause_after_failure(waited()) : Seconds(0.1), stop);
  } while (waited() < timeout);
  return reason;
}

bool wait_for_login(const Target& target, Seconds timeout, const std::function<void()>& check_alive,
                    Task& task, std::string& last_failure) {
  Connection connection{Login(target)};
  int denials = 0;
  const auto failure = retry_login(connection, timeout, task.stop(), [&](const std::string& said) {
    if (check_alive) check_alive();
    if (is_denial(said) && ++denials == 3) {
      task.warn(
          fmt::format("the guest refuses the login of '{}'; still trying. If this goes on, check "
                      "config.ssh.username, password and private_key_path.",
                      connection.login().user));
    }
  });
  last_failure = failure.value_or("");
  if (!failure) replace_insecure_keys(connection, task);
  return !failure;
}

}  // namespace vprov::ssh
