#include "sdk/ssh/keys.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "embedded/sdk/ssh/authorize.sh.h"
#include "embedded/sdk/ssh/insecure_keys/public_keys.h"
#include "embedded/sdk/ssh/insecure_keys/vagrant.key.ed25519.h"
#include "embedded/sdk/ssh/insecure_keys/vagrant.key.rsa.h"

namespace vprov::ssh {
namespace {

fs::path accepted_marker(const Login& login) {
  return login.folder / "ssh" / "key_accepted";
}

// RSA comes last, since more boxes trust it and some tools keep only the last key.
std::vector<fs::path> insecure_key_files() {
  const auto folder = data_home() / "insecure_keys";
  std::vector<fs::path> files{folder / "vagrant.key.ed25519", folder / "vagrant.key.rsa"};
  keep_private_file(files[0], embedded::vagrant_key_ed25519);
  keep_private_file(files[1], embedded::vagrant_key_rsa);
  return files;
}

bool is_insecure_key(const fs::path& path) {
  if (!fs::is_regular_file(path)) return is_vagrant_key_path(path);
  const auto text = replace_all(read_file(path), "\r", "");
  return trim(text) == trim(embedded::vagrant_key_rsa) || trim(text) == trim(embedded::vagrant_key_ed25519);
}

// ssh refuses a key that others can read or that has CRLF line ends, as one in a Git checkout may.
fs::path usable_key(const fs::path& path, const Login& login) {
  if (!fs::is_regular_file(path)) return path;
  const auto text = read_file(path);
  const auto open_to_others = fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all);
  if (open_to_others == fs::perms::none && text.find('\r') == std::string::npos) return path;
  auto copy = login.folder / "ssh" / ("key-" + hex_digest(path.string()).substr(0, 12));
  keep_private_file(copy, replace_all(text, "\r", ""));
  return copy;
}

std::vector<fs::path> keys_in_settings(const Login& login) {
  std::vector<fs::path> keys;
  for (const auto& path : login.settings.texts("private_key_path")) {
    keys.push_back(expand_path(path, login.root));
  }
  return keys;
}

// The private half is stored last, so a key that exists is whole.
std::string own_public_key(const fs::path& folder, const Settings& settings) {
  const auto file = own_key_file(folder);
  const auto public_file = folder / "ssh" / "public_key";
  const auto lock = FileLock::wait_for(folder / "ssh" / "key.lock");
  if (!fs::exists(file)) {
    const TemporaryFolder draft(folder / "ssh");
    Program keygen{.argv = {"ssh-keygen", "-q", "-N", "", "-C", "vprov", "-f", "key"},
                   .folder = draft.path()};
    std::ranges::copy(key_type_arguments(settings), std::back_inserter(keygen.argv));
    if (const auto made = capture(keygen); made.status != 0) {
      throw Error(fmt::format("cannot make an SSH key: {}", trim(made.err)));
    }
    write_atomically(public_file, read_file(draft.path() / "key.pub"));
    write_atomically(file, read_file(draft.path() / "key"));
  }
  return std::string(trim(read_file(public_file)));
}

std::string authorize_command(const char* action, const std::string& key) {
  return remote_command({"sh", "-c", std::string(embedded::authorize_sh), "vprov", action, key,
                         std::string(trim(embedded::public_keys))});
}

}  // namespace

void keep_private_file(const fs::path& path, std::string_view bytes) {
  if (!fs::exists(path) || read_file(path) != bytes) write_atomically(path, bytes);
}

std::vector<std::string> key_type_arguments(const Settings& settings) {
  const auto type = settings.text("key_type", "auto");
  if (type == "auto" || type == "ed25519") return {"-t", "ed25519"};
  if (type == "rsa") return {"-t", "rsa"};
  if (type == "ecdsa256" || type == "ecdsa384" || type == "ecdsa521") {
    return {"-t", "ecdsa", "-b", type.substr(5)};
  }
  throw Error(settings.where_is("key_type"), fmt::format("'key_type' cannot be '{}'", type),
              "Use :auto, :ed25519, :rsa, :ecdsa256, :ecdsa384 or :ecdsa521.");
}

bool is_vagrant_key_path(const fs::path& path) {
  return path.filename() == "insecure_private_key" ||
         path.parent_path().filename() == "insecure_private_keys";
}

fs::path own_key_file(const fs::path& machine_folder) {
  return machine_folder / "private_key";
}

fs::path imported_keys_folder(const fs::path& machine_folder) {
  return machine_folder / "ssh" / "imported";
}

fs::path private_key_file(const Instance& machine) {
  return own_key_file(machine.folder);
}

std::string public_key(const Instance& machine) {
  return own_public_key(machine.folder, machine.spec.ssh);
}

bool own_key_is_accepted(const Login& login) {
  return fs::exists(accepted_marker(login));
}

std::vector<fs::path> keys_to_offer(const Login& login) {
  std::vector<fs::path> keys;
  if (fs::exists(own_key_file(login.folder))) keys.push_back(own_key_file(login.folder));
  std::error_code none;
  for (const auto& key : fs::directory_iterator(imported_keys_folder(login.folder), none))
    keys.push_back(key);
  const auto named = keys_in_settings(login);
  if (named.empty() || std::ranges::any_of(named, is_insecure_key)) {
    std::ranges::copy(insecure_key_files(), std::back_inserter(keys));
  }
  for (const auto& key : named) {
    if (!is_insecure_key(key)) keys.push_back(usable_key(key, login));
  }
  return keys;
}

void replace_insecure_keys(Connection& connection, Task& task) {
  const auto& login = connection.login();
  const auto named = keys_in_settings(login);
  if (!login.settings.flag("insert_key", true)) return;
  if (!named.empty() && std::ranges::none_of(named, is_insecure_key)) return;

  const auto key = own_public_key(login.folder, login.settings);
  const Seconds timeout(300);
  const auto added =
      capture_within(timeout, connection.program(authorize_command("add", key), task.stop()), task.stop());
  if (added.status != 0) {
    throw Error(
        fmt::format("cannot add a key to ~/.ssh/authorized_keys on {}: {}", login.machine, trim(added.err)),
        "Set config.ssh.insert_key = false to keep the guest's own keys.");
  }
  const bool nothing_to_do = added.out.ends_with("settled\n");
  if (!nothing_to_do) {
    auto proof = login.client(login.unattended({"-oControlPath=none", "-oClearAllForwardings=yes"}),
                              {own_key_file(login.folder)}, false);
    proof.argv.insert(proof.argv.end(), {"--", login.host, authorize_command("remove", key)});
    if (const auto removed = capture_within(timeout, proof, task.stop()); removed.status != 0) {
      task.warn(
          fmt::format("the guest keeps its old credentials, since the new key did not work: {}\n"
                      "An old sshd needs config.ssh.key_type = :rsa, set before the machine is created.",
                      trim(removed.err)));
      return;
    }
    task.say("gave the machine an SSH key of its own");
  }
  keep_private_file(accepted_marker(login), "");
}

}  // namespace vprov::ssh
