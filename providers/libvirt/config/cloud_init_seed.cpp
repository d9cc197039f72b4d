#include "config/cloud_init_seed.h"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>

#include <map>
#include <memory>

#include "base/error.h"
#include "base/formats/base64.h"
#include "base/json.h"
#include "base/text.h"

namespace vprov::libvirt {
namespace {

// To cloud-init, a machine that starts from a cached image is a new instance, for which it would repeat its
// commands and write over what the stage has done. So it gets the scratch machine's marks of finished
// modules, but for those that give it its own keys and disks.
constexpr const char* keep_finished_modules = R"(#!/bin/sh
for mark in /var/lib/cloud/instances/*/sem/config_*; do
  case ${mark##*/config_} in ssh | seed_random | disk_setup | mounts | phone_home) continue ;; esac
  own=/var/lib/cloud/instance/sem/${mark##*/}
  [ ! -f "$mark" ] || [ -e "$own" ] || cp "$mark" "$own"
done
)";

// cloud-init reads YAML, of which JSON is a part.
std::string cloud_config_for(const Seed::Login& login, bool is_alone) {
  // Alpine's images come with doas alone.
  const auto* add_sudo = "if command -v apk && ! command -v sudo; then apk add sudo; fi >/dev/null";
  // As the default user, it keeps the image's shell, and is made whatever the file says under `users`.
  // The image's own list of groups may name a missing one, which would take the id 1000 from the user's.
  Json settings{{"user", {{"name", login.user}, {"groups", "users"}, {"sudo", "ALL=(ALL) NOPASSWD:ALL"}}},
                {"disable_root", login.user != "root"},
                {"manage_etc_hosts", false},
                {"locale", false},  // Making one is slow, and fails in a small image.
                {"bootcmd", Json::array({add_sudo})}};
  if (is_alone) settings["preserve_hostname"] = true;
  return "#cloud-config\n" + to_text(settings, 2) + "\n";
}

std::string content_of(const CloudInitPart& part) {
  if (part.path.empty()) return part.text;
  if (std::error_code hidden; !fs::is_regular_file(part.path, hidden)) {
    throw Error(part.where, fmt::format("there is no cloud-init file at {}", part.path.string()),
                "Create it, or correct the path.");
  }
  return read_file(part.path);
}

// In base64, so that no text can end its part, and any bytes arrive as they are.
std::string mime_part(const std::string& content_type, std::string text, const std::string& more_headers) {
  // As an editor on Windows saves it, no script would start.
  text = std::string(without_byte_order_mark(text));
  if (text.starts_with("#!")) text = replace_all(text, "\r\n", "\n");
  return fmt::format("--vprov\nContent-Type: {}; charset=utf-8\nContent-Transfer-Encoding: base64\n{}\n{}\n",
                     content_type, more_headers, to_base64(text));
}

std::string user_data(const Seed& seed) {
  if (seed.parts.empty() && seed.login && !seed.is_from_cache) return cloud_config_for(*seed.login, true);
  std::string message = "Content-Type: multipart/mixed; boundary=vprov\nMIME-Version: 1.0\n\n";
  for (const auto& part : seed.parts) {
    const auto name = to_text(fs::path(part.file_name).filename().string());
    message +=
        mime_part(part.content_type, content_of(part),
                  part.file_name.empty() ? "" : "Content-Disposition: attachment; filename=" + name + "\n");
  }
  if (seed.login) {
    // It only adds to what the file has said.
    message += mime_part("text/cloud-config", cloud_config_for(*seed.login, seed.parts.empty()),
                         "Merge-Type: list(append)+dict(no_replace,recurse_list)+str()\n");
  }
  if (seed.is_from_cache) message += mime_part("text/cloud-boothook", keep_finished_modules, "");
  return message + "--vprov--\n";
}

std::map<std::string, std::string> seed_files(const Seed& seed) {
  std::map<std::string, std::string> files{{"user-data", user_data(seed)}};
  Json meta_data{{"instance-id", seed.instance}};
  if (const auto& login = seed.login) {
    // cloud-init configures the network once per instance, so another card must make another instance.
    meta_data["instance-id"] = seed.instance + "-" + replace_all(login->management_mac, ":", "");
    meta_data["public-keys"] = Json::array({std::string(trim(login->public_key))});
    Json card{{"match", {{"macaddress", login->management_mac}}}, {"dhcp4", true}};
    if (!login->card_name.empty()) card["set-name"] = login->card_name;
    files["network-config"] = to_text({{"version", 2}, {"ethernets", {{"management", card}}}}, 2);
  }
  files["meta-data"] = to_text(meta_data, 2);
  return files;
}

la_ssize_t append_to_image(archive* /*writer*/, void* image, const void* bytes, std::size_t count) {
  static_cast<std::string*>(image)->append(static_cast<const char*>(bytes), count);
  return static_cast<la_ssize_t>(count);
}

}  // namespace

std::string Seed::image() const {
  std::string image;
  const std::unique_ptr<archive, decltype(&archive_write_free)> writer(archive_write_new(),
                                                                       archive_write_free);
  const auto check = [&](la_ssize_t status) {
    if (status >= 0) return;
    const char* cause = archive_error_string(writer.get());
    throw Error(std::string("cannot write the cloud-init seed: ") +
                (cause != nullptr ? cause : "no reason given"));
  };
  check(archive_write_set_format_iso9660(writer.get()));
  check(archive_write_set_options(writer.get(), "volume-id=cidata"));
  check(archive_write_open(writer.get(), &image, nullptr, append_to_image, nullptr));
  for (const auto& [name, text] : seed_files(*this)) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name.c_str());
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    archive_entry_set_size(entry.get(), std::ssize(text));
    check(archive_write_header(writer.get(), entry.get()));
    check(archive_write_data(writer.get(), text.data(), text.size()));
  }
  check(archive_write_close(writer.get()));
  return image;
}

}  // namespace vprov::libvirt
