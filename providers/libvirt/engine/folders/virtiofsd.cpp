#include "engine/folders/virtiofsd.h"

#include <unistd.h>

#include "base/streams/unix_socket.h"
#include "base/text.h"
#include "sdk/folders/state_folder.h"
#include "sdk/ssh/keys.h"

namespace vprov::libvirt {

// Through the descriptions that libvirt would read too.
std::string find_virtiofsd() {
  for (const auto* folder : {"/etc/qemu/vhost-user", "/usr/share/qemu/vhost-user"}) {
    std::error_code missing;
    for (const auto& entry : fs::directory_iterator(folder, missing)) {
      if (::access(entry.path().c_str(), R_OK) != 0) continue;
      const auto described = Json::parse(read_file(entry.path()), nullptr, false);
      if (!described.is_object() || described.value("type", "") != "fs") continue;
      auto program = described.value("binary", "");
      if (::access(program.c_str(), X_OK) == 0) return program;
    }
  }
  return {};
}

fs::path virtiofsd_helper() {
  return fs::read_symlink("/proc/self/exe").replace_filename("vprov-virtiofsd");
}

void start_virtiofsd(const fs::path& place, const fs::path& socket) {
  connect_to_socket(socket, SOCK_NONBLOCK);  // Ends one that a kill has left waiting.
  fs::remove(socket);
  const auto result = capture({{virtiofsd_helper(), "--socket-path", socket, "--shared-dir", place}});
  if (result.status != 0) throw Error("cannot start virtiofsd: " + std::string(trim(result.err)));
}

fs::path shares_folder(const Instance& machine) {
  return machine.folder / "shares";
}

void describe_share(const fs::path& place, const SharedFolder& folder, const std::string& owner) {
  const auto hidden = state_folder_within(folder.host, folder.mount.where).value_or("");
  std::string fields;
  for (const auto& field : std::vector<std::string>{find_virtiofsd(), folder.host, hidden,
                                                    folder.read_only ? "ro" : "rw", owner}) {
    fields += field + '\0';
  }
  ssh::keep_private_file(place / "share", fields);
}

std::string owner_in_share(const fs::path& place) {
  return fs::exists(place / "share") ? split(read_file(place / "share"), '\0').back() : "";
}

}  // namespace vprov::libvirt
