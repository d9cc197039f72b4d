#include "engine/connection.h"

#include <fmt/core.h>

#include <cerrno>

#include "base/environment.h"
#include "base/log.h"
#include "engine/host/facts.h"
#include "engine/host/remedies.h"
#include "engine/host/session.h"
#include "engine/remote/login.h"

namespace vprov::libvirt {

Connection::Connection(Daemon daemon) : daemon_(std::move(daemon)) {
  const auto& uri = daemon_.uri;
  // Otherwise libvirt prints each error itself.
  virSetErrorFunc(nullptr, [](void*, virError*) {});
  debug("connecting to {}", uri);
  if (daemon_.is_remote()) {
    open_remote();
    return;
  }
  boot_id_ = own_boot_id();
  handle_.reset(virConnectOpen((daemon_.is_session() ? uri_for_starting(daemon_) : uri).c_str()));
  if (handle_) return;
  if (daemon_.is_session()) throw_libvirt_error("reach libvirtd at " + uri, session_start_hint());
  const virError* error = virGetLastError();
  const bool denied = error != nullptr && (error->int1 == EACCES || error->code == VIR_ERR_AUTH_FAILED ||
                                           error->code == VIR_ERR_AUTH_UNAVAILABLE);
  throw_libvirt_error(
      "reach libvirtd at " + uri,
      (denied ? "Join its group with `sudo usermod -aG libvirt $USER`, and log in again."
              : fmt::format("If it is not running, start it with `{}`.", start_daemons_command())) +
          session_offer());
}

void Connection::open_remote() {
  remote_host_ = remote_host_of(daemon_);
  const auto facts = look_at_host(*this);
  earlier_drops_ = remote_host_->drops();
  boot_id_ = facts.boot_id;
  daemon_.processor = facts.processor;
  const TemporaryFolder folder(data_home());  // Programs may be barred from /tmp.
  handle_.reset(virConnectOpen(uri_over_login(daemon_, *remote_host_, folder.path()).c_str()));
  if (handle_) return;
  throw_libvirt_error(
      "reach libvirtd at " + daemon_.name(),
      fmt::format("`virsh -c qemu:///system list` must work for {}: the daemon must run there, and "
                  "that user be in the group 'libvirt'.",
                  remote_host_->name()));
}

unsigned long Connection::version() const {
  unsigned long version = 0;
  checked(virConnectGetLibVersion(handle_.get(), &version), "ask libvirt for its version");
  return version;
}

void throw_libvirt_error(const std::string& action, std::string hint) {
  if (const virError* error = virGetLastError(); error != nullptr && error->domain == VIR_FROM_RPC)
    require_logins();
  // One of the modular daemons passes some calls on to the others.
  if (hint.empty() && std::string_view(virGetLastErrorMessage()).starts_with("Failed to connect socket")) {
    hint = fmt::format("Start the rest of libvirt with `{}`.", start_daemons_command());
  }
  if (hint.empty()) hint = long_socket_hint(virGetLastErrorMessage());
  throw Error(fmt::format("cannot {}: {}", action, virGetLastErrorMessage()), std::move(hint));
}

bool last_error_is_absence() {
  const int code = virGetLastErrorCode();
  return code == VIR_ERR_NO_DOMAIN || code == VIR_ERR_NO_NETWORK || code == VIR_ERR_NO_STORAGE_POOL ||
         code == VIR_ERR_NO_STORAGE_VOL;
}

std::string take_text(char* text, const std::string& action) {
  const std::unique_ptr<char, Releaser<::free>> owned(if_present(text, action));
  return owned ? owned.get() : "";
}

}  // namespace vprov::libvirt
