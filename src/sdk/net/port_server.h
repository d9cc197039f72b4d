#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.h"

namespace vprov {

using ClientHandler =
    std::function<void(std::size_t listener, const Fd& client, const std::stop_token& stop)>;

// Gives each client of the listening sockets a thread, until `stop` fires. `serve` must not throw.
void accept_clients(const std::vector<Fd>& listeners, const ClientHandler& serve,
                    const std::stop_token& stop);

// The body of a program for ssh::Forwards::start. `words` has HOST_ADDRESS HOST_PORT GUEST_PORT
// GUEST_ADDRESSES for each TCP port. `carry` gets each client, with the guest's port and then its addresses.
// What it throws goes to standard error.
void serve_forwarded_ports(
    std::span<const std::string> words,
    const std::function<void(const std::vector<std::string>& target, const Fd& client)>& carry);

// Runs `work`, and prints what it throws.
void report_failure(const std::function<void()>& work);

}  // namespace vprov
