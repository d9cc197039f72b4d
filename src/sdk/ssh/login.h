#pragma once

#include <string>
#include <vector>

#include "sdk/ssh/arguments.h"
#include "sdk/ssh/ssh.h"

namespace vprov::ssh {

// A line of ssh_config(5). The value is already quoted.
struct Option {
  std::string keyword;
  std::string value;
};

// Where a machine's sshd is and how to log in to it. A value, so that it may outlive its Target.
struct Login {
  explicit Login(const Target& target);

  std::string machine;
  fs::path folder;
  fs::path root;
  Settings settings;  // config.ssh
  std::string user;
  std::string host;
  int port;
  std::optional<SshRoute> route;  // None if config.ssh.proxy_command takes its place.

  std::string name() const { return route ? machine + " through " + route->through : machine; }
  // False if `settings` may keep ssh from going straight to `host` and `port`.
  bool is_direct() const;
  ClientArguments extra_args() const;
  fs::path config_file() const;

  // What every client needs, vprov's own or not.
  std::vector<Option> options(const std::vector<fs::path>& keys, bool with_password) const;

  // `ssh` with `first`, which wins over the options that follow it, and no destination.
  Program client(const std::vector<std::string>& first, const std::vector<fs::path>& keys,
                 bool with_password) const;
  // The same with all of the machine's credentials.
  Program client(const std::vector<std::string>& first) const;
  // `first`, followed by what keeps ssh from asking questions or following the user's interactive habits.
  std::vector<std::string> unattended(std::vector<std::string> first) const;
};

// The value for StrictHostKeyChecking.
std::string host_key_policy(const Settings& settings);

// One argument of ssh_config(5), and one in which ssh would expand `%`.
std::string config_word(const std::string& text);
std::string config_path(const fs::path& path);

// A remote command that starts `words`, whether the user's login shell is sh, bash, zsh or fish.
std::string remote_command(const std::vector<std::string>& words);

}  // namespace vprov::ssh
