#include "sdk/ssh/login.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "model/defaults.h"
#include "model/networks.h"
#include "sdk/ssh/keys.h"

namespace vprov::ssh {
namespace {

// ssh reads a password only from a terminal or from a program. This keeps it out of argv and the environment.
fs::path password_program(const Login& login) {
  auto path = login.folder / "ssh" / "askpass";
  keep_private_file(
      path, fmt::format("#!/bin/sh\nprintf '%s\\n' {}\n", shell_quote(login.settings.text("password"))));
  fs::permissions(path, fs::perms::owner_all);
  return path;
}

void add_host_key_options(const Login& login, std::vector<Option>& options) {
  const auto policy = host_key_policy(login.settings);
  options.push_back({"StrictHostKeyChecking", policy});
  if (policy == "yes") return;
  // Addresses are handed out again, so what is learned about a machine must go with it.
  options.push_back(
      {"UserKnownHostsFile", policy == "no" ? "/dev/null" : config_path(login.folder / "known_hosts")});
  options.push_back({"GlobalKnownHostsFile", "/dev/null"});
}

void add_forwarding_options(const Settings& settings, std::vector<Option>& options) {
  if (settings.flag("forward_agent")) options.push_back({"ForwardAgent", "yes"});
  if (settings.flag("forward_x11")) {
    options.push_back({"ForwardX11", "yes"});
    options.push_back({"ForwardX11Trusted", "yes"});
  }
  if (const auto* names = settings.find("forward_env"); names != nullptr && names->value != false) {
    for (const auto& name : names->texts()) options.push_back({"SendEnv", config_word(name)});
  }
}

// What vprov's own clients add to Login::options.
std::vector<Option> tuning_options(const Login& login, bool with_password) {
  const auto& settings = login.settings;
  std::vector<Option> options{
      {"PreferredAuthentications", with_password ? "publickey,password,keyboard-interactive" : "publickey"},
      {"NumberOfPasswordPrompts", "1"},
      {"ConnectTimeout", std::to_string(settings.integer("connect_timeout", 15))},
      // The post-quantum default costs an emulated guest seconds for each login.
      {"KexAlgorithms", "^curve25519-sha256,curve25519-sha256@libssh.org"}};
  if (settings.flag("keep_alive", true)) {
    options.push_back({"ServerAliveInterval", "10"});
    options.push_back({"ServerAliveCountMax", "12"});
  }
  const bool wants_agent = settings.flag("forward_agent") || !settings.flag("keys_only", true) ||
                           settings.find("private_key_path") != nullptr || !login.is_direct() || login.route;
  if (login.route) options.push_back({"ProxyCommand", login.route->shared_proxy_command});
  if (!wants_agent) options.push_back({"IdentityAgent", "none"});
  return options;
}

}  // namespace

Login::Login(const Target& target)
    : machine(target.machine.spec.name),
      folder(target.machine.folder),
      root(target.root),
      settings(target.machine.spec.ssh),
      user(user_name(target.machine.spec)),
      host(settings.text("host", target.access.host)),
      port(static_cast<int>(settings.integer("port", target.access.port))),
      route(settings.find("proxy_command") == nullptr ? target.access.route : std::nullopt) {
  // Files for VirtualBox name the host's end of the forward to sshd. The guest is reached without it.
  const auto guest_port = guest_ssh_port(settings);
  Findings reported_before;
  const bool forwarded = std::ranges::any_of(
      ports_of(target.machine.spec, reported_before),
      [&](const PortSpec& forward) { return forward.host == port && forward.guest == guest_port; });
  const bool on_loopback = is_direct() && (host == "127.0.0.1" || host == "localhost");
  if (forwarded || (on_loopback && (settings.find("port") == nullptr || port == usual_ssh_forward))) {
    port = target.access.port;
    if (on_loopback) host = target.access.host;
  }
  if (target.access.is_only_way) {
    host = target.access.host;
    port = target.access.port;
  }
}

bool Login::is_direct() const {
  return settings.find("proxy_command") == nullptr && settings.find("config") == nullptr &&
         extra_args().connection_options.empty();
}

ClientArguments Login::extra_args() const {
  return ClientArguments::parse(settings.texts("extra_args"));
}

fs::path Login::config_file() const {
  return expand_path(settings.text("config", "/dev/null"), root);
}

std::vector<Option> Login::options(const std::vector<fs::path>& keys, bool with_password) const {
  std::vector<Option> options{
      {"HostName", config_path(host)}, {"User", config_word(user)}, {"Port", std::to_string(port)}};
  add_host_key_options(*this, options);
  if (!with_password) options.push_back({"PasswordAuthentication", "no"});
  for (const auto& key : keys) options.push_back({"IdentityFile", config_path(key)});
  if (settings.flag("keys_only", true)) options.push_back({"IdentitiesOnly", "yes"});
  options.push_back({"LogLevel", "ERROR"});
  if (!settings.flag("disable_deprecated_algorithms")) {
    options.push_back({"PubkeyAcceptedKeyTypes", "+ssh-rsa"});
    options.push_back({"HostKeyAlgorithms", "+ssh-rsa"});
  }
  if (settings.flag("compression")) options.push_back({"Compression", "yes"});
  add_forwarding_options(settings, options);
  if (const auto* proxy = settings.find("proxy_command")) options.push_back({"ProxyCommand", proxy->text()});
  return options;
}

Program Login::client(const std::vector<std::string>& first, const std::vector<fs::path>& keys,
                      bool with_password) const {
  Program program{.argv = {"ssh", "-F", config_file()}};
  program.argv.insert(program.argv.end(), first.begin(), first.end());
  for (const auto& list : {options(keys, with_password), tuning_options(*this, with_password)}) {
    for (const auto& option : list) {
      program.argv.push_back(fmt::format("-o{}={}", option.keyword, option.value));
    }
  }
  if (with_password) {
    program.env = {{"SSH_ASKPASS", password_program(*this)}, {"SSH_ASKPASS_REQUIRE", "force"}};
  }
  // ssh runs a ProxyCommand or LocalCommand with $SHELL, and a service's account has one that runs nothing.
  if (const auto shell = fs::path(environment("SHELL").value_or("")).filename();
      shell == "nologin" || shell == "false") {
    program.env["SHELL"] = "/bin/sh";
  }
  return program;
}

Program Login::client(const std::vector<std::string>& first) const {
  return client(first, keys_to_offer(*this), settings.find("password") != nullptr);
}

std::vector<std::string> Login::unattended(std::vector<std::string> first) const {
  first.insert(first.end(), {"-T", "-x", "-oRemoteCommand=none"});
  if (settings.find("password") == nullptr) first.emplace_back("-oBatchMode=yes");
  const auto connecting = extra_args().connection_options;
  first.insert(first.end(), connecting.begin(), connecting.end());
  return first;
}

std::string host_key_policy(const Settings& settings) {
  const auto* setting = settings.find("verify_host_key");
  if (setting == nullptr) setting = settings.find("paranoid");
  const auto word = setting != nullptr ? setting->text() : "never";
  if (word == "never" || word == "false") return "no";
  if (word == "accept_new" || word == "accept_new_or_local_tunnel" || word == "very" || word == "true") {
    return "accept-new";
  }
  if (word == "always" || word == "secure") return "yes";
  throw Error(setting->where, fmt::format("'{}' cannot be '{}'", setting->name, word),
              "Use :never, :accept_new or :always.");
}

std::string config_word(const std::string& text) {
  if (!text.empty() && text.find_first_of(" \t\"'\\#=") == std::string::npos) return text;
  return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

std::string config_path(const fs::path& path) {
  return config_word(replace_all(path.string(), "%", "%%"));
}

std::string remote_command(const std::vector<std::string>& words) {
  std::string command = "exec";
  for (const auto& word : words) {
    command += " '";
    // fish reads backslashes even between single quotes.
    for (const char c : word) {
      command += c == '\'' || c == '\\' ? std::string("'\\") + c + '\'' : std::string(1, c);
    }
    command += '\'';
  }
  return command;
}

std::string user_name(const MachineSpec& spec) {
  return spec.ssh.text("username", "vagrant");
}

std::string destination(const Target& target) {
  const Login login(target);
  return login.user + "@" + login.host;
}

Program client(const Target& target) {
  const Login login(target);
  return login.client(login.unattended({"-oControlPath=none"}));
}

LoginInfo login_info(const Target& target) {
  const Login login(target);
  const bool own_key = own_key_is_accepted(login);
  auto keys = keys_to_offer(login);
  // Some tools keep only the last key that they read.
  if (const auto own = own_key_file(login.folder); keys.front() == own) {
    std::ranges::rotate(keys, keys.begin() + 1);
    if (own_key) keys = {own};
  }
  LoginInfo info{login.host, login.port, login.user, {keys.begin(), keys.end()}};
  for (const auto& option : login.options(keys, !own_key && login.settings.find("password") != nullptr)) {
    info.options.emplace_back(option.keyword, option.value);
  }
  if (login.route) info.options.emplace_back("ProxyCommand", login.route->proxy_command);
  if (login.settings.find("config") != nullptr) {
    info.options.emplace_back("Include", config_word(login.config_file()));
  }
  return info;
}

std::string config_block(const Target& target, const std::string& host_alias) {
  auto block = fmt::format("Host {}\n", config_word(host_alias));
  for (const auto& [keyword, value] : login_info(target).options) {
    block += fmt::format("  {} {}\n", keyword, value);
  }
  return block;
}

}  // namespace vprov::ssh
