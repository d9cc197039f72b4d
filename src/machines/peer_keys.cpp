#include "machines/peer_keys.h"

#include <fmt/core.h>

#include <fstream>

#include "base/formats/digest.h"
#include "base/paths.h"
#include "base/text.h"
#include "embedded/machines/peer_keys.sh.h"
#include "sdk/ssh/ssh.h"

namespace vprov::machines {
namespace {

// /dev is in memory in containers and VMs alike, so that no snapshot or image gets the keys. /dev/shm would
// not do: systemd empties it when a user logs out.
constexpr const char* peer_keys_folder = "/dev/vprov-peer-keys";

bool gets_peer_keys(const Cluster& cluster, const std::string& name) {
  const auto* machine = cluster.registry().find(name);
  return machine != nullptr && machine->instance.spec.ssh.flag("peer_keys");
}

std::set<std::string> provider_names_for(const MachineSpec& spec) {
  std::set<std::string> names{spec.provider, "docker",         "hyperv",        "libvirt",
                              "lxc",         "parallels",      "qemu",          "utm",
                              "virtualbox",  "vmware_desktop", "vmware_fusion", "vmware_workstation"};
  for (const auto& [name, block] : spec.providers) names.insert(file_name_for(name));
  return names;
}

// Where the guest has the project's .vagrant folder, or would have it if the folder were not a copy.
std::vector<fs::path> dotfolders_in_guest(const MachineSpec& spec, const Dotfolder& dotfolder) {
  std::vector<fs::path> places;
  for (const auto& folder : spec.folders) {
    if (const auto way = way_down(folder.host, dotfolder.path())) places.push_back(folder.guest / *way);
  }
  if (places.empty()) places.emplace_back("/vagrant/.vagrant");
  return places;
}

std::string calls_for(const Instance& peer, const std::vector<fs::path>& dotfolders) {
  const auto key = ssh::private_key_file(peer);
  auto calls = shell_join({"put_key", file_name_for(peer.spec.name), key, read_file(key)}) + '\n';
  for (const auto& dotfolder : dotfolders) {
    for (const auto& provider : provider_names_for(peer.spec)) {
      calls +=
          shell_join({"put_link", key, dotfolder / "machines" / peer.spec.name / provider / "private_key"});
      calls += '\n';
    }
  }
  return calls;
}

bool names_key_path(const fs::path& log) {
  std::ifstream file(log);
  for (std::string line; std::getline(file, line);) {
    if (line.find("/private_key", line.find(".vagrant/machines/")) != std::string::npos) return true;
  }
  return false;
}

}  // namespace

void share_peer_keys(Cluster& cluster, const std::string& name, const std::stop_token& stop) {
  if (!gets_peer_keys(cluster, name) || !cluster.registry().is_running(name)) return;
  const auto& dotfolder = cluster.store().dotfolder();
  const auto dotfolders = dotfolders_in_guest(cluster.registry().at(name).instance.spec, dotfolder);
  auto peers = cluster.registry().running();
  std::erase_if(peers, [](const Instance& peer) { return !fs::exists(ssh::private_key_file(peer)); });
  std::string calls;
  for (const auto& peer : peers) {
    calls += calls_for(peer, dotfolders);
    // By the host, so that the links in a shared folder are the user's.
    for (const auto& provider : provider_names_for(peer.spec)) {
      dotfolder.link_private_key(peer.spec.name, provider, ssh::private_key_file(peer));
    }
  }

  constexpr const char* purpose = "give the machine its peers' keys";
  auto& guest = cluster.guest(name);
  const auto mark = fmt::format("{}/.{}", peer_keys_folder, hex_digest(calls).substr(0, 16));
  const auto owner = guest.require(purpose, fmt::format("[ -e {} ] || id -u", mark), As::user, {}, stop);
  if (trim(owner).empty()) return;
  guest.require(purpose, "sh", As::root,
                fmt::format("folder={} owner={}\n{}\n{}: >{}\n", peer_keys_folder, shell_quote(trim(owner)),
                            embedded::peer_keys_sh, calls, mark),
                stop);
}

void explain_key_path(const Cluster& cluster, const std::string& name, const fs::path& log,
                      std::vector<Problem>& causes) {
  if (!names_key_path(log)) return;
  if (gets_peer_keys(cluster, name)) {
    causes.push_back({"it names a private_key, which only a running machine with a key of its own has",
                      {},
                      "Check that machine's name and insert_key, and that it boots before this step."});
  } else {
    causes.push_back(
        {"it names a private_key, but guests cannot read each other's keys",
         {},
         fmt::format("To let '{}' read them, set config.ssh.peer_keys = true on that machine.", name)});
  }
}

}  // namespace vprov::machines
