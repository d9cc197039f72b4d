#include "sdk/guest/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/formats/digest.h"
#include "base/shell_code.h"
#include "base/text.h"
#include "embedded/sdk/guest/forget_identity.sh.h"
#include "embedded/sdk/guest/renew_identity.sh.h"
#include "model/members.h"

namespace vprov {

VPROV_JSON_MEMBERS(Identity, machine_id, host_keys)

namespace {

constexpr std::array host_key_types{"rsa", "ecdsa", "ed25519"};

// On the host, since an emulated guest takes many seconds over an RSA key. A longer one would take longer
// than a container's start.
std::string code_to_give_host_key(const std::string& type, const std::stop_token& stop) {
  const TemporaryFolder folder;
  Program keygen{.argv = {"ssh-keygen", "-q", "-N", "", "-C", "", "-f", "key", "-t", type},
                 .folder = folder.path()};
  if (type == "rsa") keygen.argv.insert(keygen.argv.end(), {"-b", "2048"});
  if (const auto made = capture(keygen, {}, stop); made.status != 0) {
    throw Error(fmt::format("cannot make an SSH host key: {}", trim(made.err)));
  }
  return shell_join(
      {"give_host_key", type, read_file(folder.path() / "key"), read_file(folder.path() / "key.pub")});
}

std::string code_to_give(const Identity& needed, const std::stop_token& stop) {
  std::vector<std::string> code;
  if (needed.machine_id) code.push_back("give_machine_id " + random_hex(16));
  for (const std::string type : host_key_types) {
    if (std::ranges::count(needed.host_keys, type) > 0) code.push_back(code_to_give_host_key(type, stop));
  }
  if (!needed.host_keys.empty()) code.emplace_back("reload_sshd");
  return join(code, "\n");
}

}  // namespace

Identity forget_identity(Guest& guest, HostKeys host_keys, const std::string& login_key, Task& task) {
  const auto script =
      fmt::format("login_key={} remove_host_keys={}\n{}", shell_quote(login_key),
                  host_keys == HostKeys::made_anew ? "yes" : "", embedded::forget_identity_sh);
  const auto said = guest.require("reset the guest's identity", script, As::root, {}, task.stop());
  Identity identity{.machine_id = said.find("vprov machine-id\n") != std::string::npos};
  for (const std::string type : host_key_types) {
    if (said.find(fmt::format("vprov host-key {}\n", type)) != std::string::npos)
      identity.host_keys.push_back(type);
  }
  return identity;
}

NewIdentity::NewIdentity(const Identity& needed, const std::stop_token& stop)
    : code_(std::async(needed.host_keys.empty() ? std::launch::deferred : std::launch::async, code_to_give,
                       needed, stop)) {}

std::string NewIdentity::script() const {
  const auto& code = code_.get();
  return code.empty() ? "" : fmt::format("{}{{\n{}\n}}\n", embedded::renew_identity_sh, code);
}

void NewIdentity::give_to(Guest& guest, Task& task) const {
  const auto input = script();
  if (input.empty()) return;
  // As input, so that the keys are in no list of processes.
  guest.require("give the guest an identity of its own", run_input, As::root, input, task.stop());
}

}  // namespace vprov
