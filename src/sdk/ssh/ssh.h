#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/stop.h"
#include "sdk/provider.h"

// Guests behind the OpenSSH client, with one shared connection per machine. Credentials come from the
// machine's `config.ssh` and from the files in its folder, so every command logs in the same way.
namespace vprov::ssh {

// Reports the `config.ssh` settings that are wrong or have no effect.
void check(const MachineSpec& spec, const fs::path& root, Findings& findings);

// One machine's sshd.
struct Target {
  const Instance& machine;
  SshAccess access;  // `config.ssh.host` and `port` win over it.
  fs::path root;     // For relative key paths.
};

// Returns as soon as a login works, and replaces the insecure keys on the first one.
// `check_alive` is called between attempts, and throws if waiting is pointless.
// Returns false if `timeout` passes first; `last_failure` then holds what ssh said.
bool wait_for_login(const Target& target, Seconds timeout, const std::function<void()>& check_alive,
                    Task& task, std::string& last_failure);

// Contacts nothing until it is used. Keeps no reference to `target`.
std::unique_ptr<Guest> connect(const Target& target);

// Ends the shared connection. Call it before a machine halts, reboots or goes.
void disconnect(const Instance& machine);

// The public half of the machine's own key, made on first use. For a cloud-init seed.
std::string public_key(const Instance& machine);
// Where its own key is, or will be.
fs::path private_key_file(const Instance& machine);

// How another program can log in.
struct LoginInfo {
  std::string host;
  int port = 22;
  std::string user;
  std::vector<std::string> keys;
  // All of it, and more, as ssh_config(5)'s keywords with their values quoted.
  std::vector<std::pair<std::string, std::string>> options;
};

LoginInfo login_info(const Target& target);

// A `Host` block for ssh_config(5).
std::string config_block(const Target& target, const std::string& host_alias);

// `ssh` and its options, without the destination, for a connection of its own: a port forward, say.
Program client(const Target& target);
std::string destination(const Target& target);
std::string user_name(const MachineSpec& spec);

}  // namespace vprov::ssh
