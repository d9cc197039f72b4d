#include "sdk/guest/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "embedded/sdk/guest/common.sh.h"
#include "embedded/sdk/guest/hostname.sh.h"
#include "embedded/sdk/guest/mounts.sh.h"
#include "embedded/sdk/guest/network.sh.h"
#include "embedded/sdk/guest/network_styles.sh.h"

namespace vprov {
namespace {

// These values go into configuration files that have no way to quote them.
std::string plain_value(const std::string& text, std::string_view punctuation, std::string_view what,
                        const Location& where) {
  const auto is_plain = [&](unsigned char c) {
    return std::isalnum(c) != 0 || punctuation.find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!std::ranges::all_of(text, is_plain)) {
    throw Error(where, fmt::format("'{}' is not a valid {}", text, what));
  }
  return text;
}

std::string card_word(const GuestNic& nic) {
  const auto mac = lower_case(plain_value(nic.mac, ":", "MAC address", nic.where));
  for (const auto& address : nic.addresses) plain_value(address, ".:/", "address", nic.where);
  const char* dhcp = nic.dhcp_default_route ? "router" : "yes";
  return join({mac, nic.dhcp ? dhcp : "no", nic.mtu > 0 ? std::to_string(nic.mtu) : "",
               plain_value(nic.gateway, ".:", "gateway", nic.where), join(nic.addresses, "+")},
              ",");
}

std::string mount_point(const GuestMount& mount) {
  if (mount.path.find_first_of("\t\r\n") != std::string::npos) {
    throw Error(mount.where, "a synced folder's path in the guest cannot hold a tab or a line break",
                "Choose another path.");
  }
  const std::filesystem::path path = mount.path.starts_with("~/") ? mount.path.substr(2) : mount.path;
  return (path / "").lexically_normal().parent_path();
}

std::string mount_options(const GuestMount& mount) {
  // Private, or what a step mounts inside would show up in the copy.
  std::vector<std::string> options{mount.type == GuestMount::Type::copy ? "bind,private" : "defaults"};
  for (const auto& option : mount.options) {
    options.push_back(plain_value(option, "=,.:_-/\"+@", "mount option", mount.where));
  }
  return join(options, ",");
}

// The arguments of list_folder and mount_folder. A folder comes before those inside it.
std::vector<std::string> folder_arguments(const std::vector<GuestMount>& mounts) {
  std::multimap<std::string, std::string> by_path;
  for (std::size_t index = 0; const auto& mount : mounts) {
    const auto path = mount_point(mount);
    const auto tag = plain_value(mount.tag, "_-.", "mount tag", mount.where);
    const bool is_copy = mount.type == GuestMount::Type::copy;
    by_path.emplace(path, shell_join({std::to_string(index++), is_copy ? "none" : "virtiofs",
                                      is_copy ? mount.place_of_copy() : tag, path, mount_options(mount),
                                      mount.owner, mount.group, mount.shown_owner}));
  }
  std::vector<std::string> arguments;
  arguments.reserve(by_path.size());
  for (const auto& entry : by_path) arguments.push_back(entry.second);
  return arguments;
}

}  // namespace

std::string guest_setup_script(const GuestSetup& setup) {
  std::vector<std::string> cards{"set_cards"};
  std::ranges::transform(setup.nics, std::back_inserter(cards), card_word);
  std::vector<std::string> calls{
      shell_join({"set_hostname", plain_value(setup.hostname, "-._", "hostname", {})}), shell_join(cards),
      shell_join({"use_user", setup.user})};
  const auto folders = folder_arguments(setup.mounts);
  for (const auto& folder : folders) calls.push_back("list_folder " + folder);
  calls.emplace_back("store_folders");
  for (const auto& folder : folders) calls.push_back("mount_folder " + folder);
  std::string first;
  for (const auto& script : setup.first) {
    if (!script.empty()) first += fmt::format("(\n{}\n)\n", script);
  }
  return fmt::format("{}{}{}{}{}{}{}\n", embedded::common_sh, first, embedded::hostname_sh,
                     embedded::network_sh, embedded::network_styles_sh, embedded::mounts_sh,
                     join(calls, "\n"));
}

}  // namespace vprov
