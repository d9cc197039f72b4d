#include "ops/guest/ssh.h"

#include <fmt/core.h>

#include "machines/folder_rounds.h"
#include "machines/observe.h"
#include "ops/session/triggers.h"
#include "sdk/ssh/ssh.h"

namespace vprov::ops {
namespace {

ssh::Target ssh_target(Session& session, const std::string& name) {
  const auto& machine = machines::require_running(session.cluster(), name);
  const auto access = session.cluster().provider(machine.spec.provider).ssh_access(machine);
  if (!access) {
    throw Error(machine.spec.where, fmt::format("the machine '{}' has no SSH server", name),
                "'vprov ssh' works without one. For other programs, use an image with sshd and, on Docker, "
                "set has_ssh = true.");
  }
  return {machine, *access, session.store().root()};
}

}  // namespace

int attach(Session& session, const SshOptions& options) {
  const auto name = select_running(session, options.machine).spec.name;
  if (options.plain) {
    const auto access = ssh_target(session, name).access;
    Program client{{"ssh", "-p", std::to_string(access.port), access.host}};
    if (access.route)
      client.argv.insert(client.argv.begin() + 1, "-oProxyCommand=" + access.route->proxy_command);
    client.argv.insert(client.argv.end(), options.extra.begin(), options.extra.end());
    if (options.command) client.argv.push_back(*options.command);
    return run_attached(client);
  }
  const std::string action = options.command ? "ssh_run" : "ssh";
  fire_triggers(session, "before " + action, {name});
  int status = 0;
  machines::with_folders_in_sync(session.cluster(), {name}, machines::OnSyncFailure::warn, [&] {
    status = session.cluster().guest(name).attach(options.command, options.terminal, options.extra);
  });
  fire_triggers(session, "after " + action, {name});
  return status;
}

std::string ssh_config(Session& session, const std::string& machine, const std::string& host) {
  return ssh::config_block(ssh_target(session, machine), host);
}

}  // namespace vprov::ops
