#include "sdk/net/port_server.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>

#include <atomic>
#include <csignal>

#include "base/output.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/workers.h"
#include "sdk/net/host_ports.h"

namespace vprov {

void accept_clients(const std::vector<Fd>& listeners, const ClientHandler& serve,
                    const std::stop_token& stop) {
  struct Served {
    std::atomic<bool> is_done;
    std::jthread thread;
  };
  std::list<Served> clients;
  const StopSignal stopped(stop);
  std::vector<pollfd> ready;
  ready.reserve(listeners.size() + 1);
  for (const auto& listener : listeners) ready.push_back({listener.get(), POLLIN});
  ready.push_back({stopped.fd(), POLLIN});
  while (!stop.stop_requested()) {
    ::poll(ready.data(), ready.size(), -1);
    clients.remove_if([](const Served& client) { return client.is_done.load(); });
    for (std::size_t index = 0; index < listeners.size(); ++index) {
      if (ready[index].revents == 0) continue;
      Fd client(::accept4(ready[index].fd, nullptr, nullptr, SOCK_CLOEXEC));
      if (!client) continue;
      auto& served = clients.emplace_back();
      served.thread = std::jthread(
          [&serve, &served, index](const std::stop_token& own_stop, Fd own) {
            serve(index, own, own_stop);
            served.is_done = true;
          },
          std::move(client));
    }
  }
  for (auto& client : clients) client.thread.request_stop();
}

void serve_forwarded_ports(
    std::span<const std::string> words,
    const std::function<void(const std::vector<std::string>& target, const Fd& client)>& carry) {
  std::signal(SIGPIPE, SIG_IGN);
  std::vector<Fd> listeners;
  std::vector<std::vector<std::string>> targets;
  for (; words.size() >= 4; words = words.subspan(4)) {
    const auto& listener =
        listeners.emplace_back(hold_host_port({.host_address = words[0]}, std::stoi(words[1])));
    if (!listener) throw Error(fmt::format("host port {} is already in use", words[1]));
    ::listen(listener.get(), SOMAXCONN);
    targets.push_back(split(words[2] + " " + words[3], ' '));
  }
  write_atomically(fs::absolute("forward.ready"), "");
  accept_clients(listeners,
                 [&](std::size_t index, const Fd& client, const std::stop_token& /*stop*/) {
                   report_failure([&] { carry(targets[index], client); });
                 },
                 {});
}

void report_failure(const std::function<void()>& work) {
  for (const auto& problem : problems_of(work)) print_text(stderr, problem.str() + "\n");
}

}  // namespace vprov
