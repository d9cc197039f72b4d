#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "sdk/folders/rsync.h"
#include "sdk/ssh/keys.h"

namespace vprov::ssh {
namespace {

using Names = std::vector<std::string>;

const Names ssh_flags{"insert_key",  "keys_only",  "forward_agent",
                      "forward_x11", "keep_alive", "compression",
                      "pty",         "peer_keys",  "disable_deprecated_algorithms"};
const Names ssh_texts{"username",     "password",      "host",        "shell",
                      "sudo_command", "proxy_command", "ssh_command", "config"};
const Names ssh_numbers{"port", "guest_port", "connect_timeout"};
const Names ssh_others{"private_key_path", "forward_env", "extra_args",
                       "verify_host_key",  "paranoid",    "key_type"};

// Settings that change nothing here, and why.
const std::map<std::string, std::string> ignored_ssh_settings{
    {"dsa_authentication", "OpenSSH no longer accepts DSA keys."},
    {"remote_user", "In proxy_command, %r is config.ssh.username."},
    {"export_command_template", "Variables are set by a POSIX shell, and config.ssh.shell inherits them."},
    {"connect_retries", "vprov tries until config.vm.boot_timeout."},
    {"connect_retry_delay", "vprov tries until config.vm.boot_timeout."}};

bool is_among(const Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

void check_text(const Setting& setting, const fs::path& root) {
  const auto text = setting.text();
  const bool is_word = setting.name == "username" || setting.name == "host";
  if (text.find_first_of("\r\n") != std::string::npos && setting.name != "sudo_command") {
    throw Error(setting.where, fmt::format("'{}' must be a single line", setting.name));
  }
  if (is_word && (text.empty() || text.starts_with('-') ||
                  text.find_first_of(" \t'\"`;&|<>(){}") != std::string::npos)) {
    throw Error(setting.where, fmt::format("'{}' is not a valid {}", text, setting.name));
  }
  if (setting.name == "sudo_command" && text.find("%c") == std::string::npos) {
    throw Error(setting.where, "'sudo_command' has no %c",
                "Put %c where the command goes: \"sudo -E -H %c\".");
  }
  if (setting.name == "config" && !fs::exists(expand_path(text, root))) {
    throw Error(setting.where, fmt::format("cannot find the SSH configuration file '{}'", text),
                "Create it, or correct the path.");
  }
}

void check_number(const Setting& setting) {
  if (setting.integer() < 1 || setting.integer() > 65535) {
    throw Error(setting.where, fmt::format("'{}' must be between 1 and 65535", setting.name));
  }
}

void check_key_files(const Setting& setting, const fs::path& root) {
  for (const auto& text : setting.texts()) {
    const auto path = expand_path(text, root);
    if (fs::exists(path) || is_vagrant_key_path(path)) continue;
    throw Error(setting.where, fmt::format("cannot find the private key '{}'", path.string()),
                "Correct the path. Without private_key_path, vprov uses the keys that boxes trust.");
  }
}

void check_setting(const Setting& setting, const fs::path& root) {
  if (is_among(ssh_flags, setting.name)) setting.flag();
  if (is_among(ssh_texts, setting.name)) check_text(setting, root);
  if (is_among(ssh_numbers, setting.name)) check_number(setting);
  if (setting.name == "private_key_path") check_key_files(setting, root);
  if (setting.name == "forward_env" || setting.name == "extra_args") setting.texts();
}

}  // namespace

void check(const MachineSpec& spec, const fs::path& root, Findings& findings) {
  Names known;
  for (const auto* names : {&ssh_flags, &ssh_texts, &ssh_numbers, &ssh_others}) {
    known.insert(known.end(), names->begin(), names->end());
  }
  for (const auto& entry : ignored_ssh_settings) known.push_back(entry.first);
  spec.ssh.allow_only(known, "config.ssh setting", findings);

  for (const auto& setting : spec.ssh.values) {
    findings.attempt([&] { check_setting(setting, root); });
    if (const auto ignored = ignored_ssh_settings.find(setting.name);
        ignored != ignored_ssh_settings.end() && setting.value != false) {
      findings.notice(
          {fmt::format("config.ssh.{} has no effect", setting.name), setting.where, ignored->second});
    }
  }
  findings.attempt([&] { host_key_policy(spec.ssh); });
  findings.attempt([&] { key_type_arguments(spec.ssh); });
  for (const auto& folder : spec.folders) findings.attempt([&] { check_rsync(folder, findings); });
}

}  // namespace vprov::ssh
