#include "engine/net/session/switch_folder.h"

#include <fmt/core.h>
#include <pugixml.hpp>
#include <sys/xattr.h>

#include "base/streams/unix_socket.h"
#include "base/text.h"
#include "config/net/session/plan.h"
#include "sdk/modules.h"
#include "sdk/net/socket_folder.h"
#include "switch/lock.h"

namespace vprov::libvirt {
namespace {

// From its QEMU's arguments, since the file may have changed since it was started.
std::vector<fs::path> sockets_of(const Domain& domain) {
  constexpr std::string_view before = "addr.path=";
  const auto xml = parse_xml(take_text(virDomainGetXMLDesc(domain.handle(), 0), "read the machine's cards"));
  std::vector<fs::path> sockets;
  for (const auto& found : xml.select_nodes("/domain/*/*/@value[starts-with(., 'stream,id=vprov-')]")) {
    const std::string options = found.attribute().value();
    sockets.emplace_back(options.substr(options.find(before) + before.size()));
  }
  return sockets;
}

// Anyone can make one by that name.
bool has_switch_folder(const std::string& project) {
  return is_private_folder(switch_folder(project));
}

}  // namespace

fs::path switch_folder(const std::string& project) {
  return socket_folder("net-" + project);
}

void make_switch_folder(const std::string& project) {
  const auto folder = switch_folder(project);
  make_socket_folder(folder);
  // Under SELinux, QEMU may make sockets only in a folder with a label like its own. Elsewhere this fails.
  constexpr std::string_view label = "unconfined_u:object_r:svirt_home_t:s0";
  ::setxattr(folder.c_str(), "security.selinux", label.data(), label.size(), 0);
}

void remove_switch_folder(const std::string& project) {
  if (has_switch_folder(project)) fs::remove_all(switch_folder(project));
}

std::string socket_path_prefix(const std::string& project, const std::string& machine) {
  return switch_folder(project) / socket_prefix(name_digest(machine));
}

void remove_sockets(const std::string& project, const std::string& machine) {
  if (!has_switch_folder(project)) return;
  const auto prefix = socket_path_prefix(project, machine);
  for (const auto& entry : fs::directory_iterator(switch_folder(project))) {
    if (!entry.path().string().starts_with(prefix)) continue;
    connect_to_socket(entry.path(), SOCK_NONBLOCK);  // virtiofsd ends when its first client hangs up.
    fs::remove(entry.path());
  }
}

void connect_to_switch(const Domain& domain, const std::stop_token& stop) {
  const auto sockets = sockets_of(domain);
  if (sockets.empty()) return;
  const auto folder = sockets.front().parent_path();
  const auto* hint = "Run `vprov halt -f` for it, and then `vprov up`.";
  // Once /tmp has been cleared, anyone can make one by that name.
  if (!is_private_folder(folder)) {
    throw Error(
        fmt::format("the folder of the machine's networks, {}, is gone or not yours alone", folder.string()),
        hint);
  }
  Program program{{library_folder() / "vprov-switch", folder}};
  for (const auto& socket : sockets) program.argv.push_back(socket.filename());
  if (const auto result = capture(program, {}, stop); result.status != 0) {
    throw Error("cannot connect the machine to its networks: " + std::string(trim(result.err)), hint);
  }
}

bool has_lost_switch(const Domain& domain) {
  const auto sockets = sockets_of(domain);
  if (sockets.empty()) return false;
  const auto folder = sockets.front().parent_path();
  return !is_private_folder(folder) || try_lock_switch(folder);
}

fs::path heard_mark_of(const Domain& domain) {
  auto sockets = sockets_of(domain);
  const auto plug = sockets.empty() ? std::nullopt : Plug::of_socket(sockets.front().filename());
  return plug ? sockets.front().replace_filename(plug->heard_mark()) : "";
}

}  // namespace vprov::libvirt
