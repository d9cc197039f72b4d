#include "engine/storage/etc_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/timestamp.h"
#include "base/text.h"
#include "config/boot_request.h"
#include "engine/storage/extras.h"
#include "engine/storage/tar.h"

namespace vprov::docker {
namespace {

constexpr const char* mounted_etc = "/vprov-etc/";

// Both use nothing but the shell. parse_etc_listing() reads what this one prints.
constexpr const char* read_etc_script = R"(for name in {}; do
  [ -f /etc/$name ] || continue
  while IFS= read -r line || [ -n "$line" ]; do printf '%s:%s\n' $name "$line"; done </etc/$name
done)";
// In one write and in place, because the file is a mount and the container's programs are starting.
constexpr const char* write_etc_script = R"(text=
while IFS= read -r line; do text="$text$line
"; done
printf %s "$text" >/etc/)";

// For a container whose start vprov has no record of.
std::string probably_generated(const std::string& name, const Json& details) {
  if (name == "hostname") return text_at(details, "/Config/Hostname") + "\n";
  if (name == "resolv.conf") return "nameserver 127.0.0.11\noptions ndots:0\n";
  std::string lines;
  for (const std::string host : member(details, "/HostConfig/ExtraHosts")) {
    lines += fmt::format("{}\t{}\n", host.substr(host.find(':') + 1), host.substr(0, host.find(':')));
  }
  return lines;
}

}  // namespace

EtcFiles::EtcFiles(const Instance& machine, const Container& container, Json details)
    : file_(Extras::of(machine, container.origin.generation).etc), details_(std::move(details)) {
  if (!fs::exists(file_)) return;
  saved_ = read_file(file_);
  try {
    auto record = EtcRecord::parse(saved_);
    run_ = std::move(record.run);
    files_ = std::move(record.files);
  } catch (const Error& error) {
    throw Error({file_.string()}, error.what(),
                "Remove it. Edits of /etc/hosts and the like may then be lost.");
  }
}

// A file that the user has mounted is not Docker's, and may be the host's own. A container that boots as a
// machine keeps plain files by itself.
std::vector<std::string> EtcFiles::names() const {
  if (member(details_, "/HostConfig/ReadonlyRootfs") == true || boots_as_machine(details_)) return {};
  std::vector<std::string> names{"hosts", "resolv.conf", "hostname"};
  for (const auto& mount : member(details_, "/Mounts")) {
    std::erase_if(names, [&](const auto& name) { return text_at(mount, "/Destination") == "/etc/" + name; });
  }
  return names;
}

bool EtcFiles::update(Guest& guest, bool just_started, const std::stop_token& stop) {
  const auto wanted = names();
  std::string lines;
  try {
    lines =
        guest.require("read /etc/hosts", fmt::format(read_etc_script, join(wanted, " ")), As::root, {}, stop);
  } catch (const Error&) {
    return false;  // Whatever needs the guest next reports why.
  }
  const auto found = parse_etc_listing(lines, wanted);
  merge(found, just_started);
  for (const auto& [name, text] : found) {
    auto edited = files_.at(name).edited;
    if (!edited.empty() && !edited.ends_with('\n')) edited += '\n';
    if (edited != text) guest.require("write /etc/" + name, write_etc_script + name, As::root, edited, stop);
  }
  run_ = text_at(details_, "/State/StartedAt");
  save();
  return true;
}

Json EtcFiles::mounts() const {
  static const Contents keys{
      {"hosts", "/HostsPath"}, {"resolv.conf", "/ResolvConfPath"}, {"hostname", "/HostnamePath"}};
  auto mounts = Json::array();
  if (text_at(details_, "/State/Status") == "created") return mounts;
  for (const auto& name : names()) {
    const auto source = text_at(details_, keys.at(name));
    if (source.empty()) continue;
    mounts.push_back(
        {{"Type", "bind"}, {"Source", source}, {"Target", mounted_etc + name}, {"ReadOnly", true}});
  }
  return mounts;
}

void EtcFiles::read(Engine& engine) {
  if (engine.is_podman() && member(details_, "/State/Running") != true) return;
  download(engine, text_at(details_, "/Id"), "/etc/");
}

void EtcFiles::read_through(Engine& engine, const std::string& other) {
  download(engine, other, mounted_etc);
}

void EtcFiles::download(Engine& engine, const std::string& container, const std::string& folder) {
  if (text_at(details_, "/State/Status") == "created") return;
  Contents found;
  const auto started = parse_timestamp(text_at(details_, "/State/StartedAt"));
  for (const auto& name : names()) {
    // A download is slow, and these two are rarely edited.
    if (name != "hosts") {
      const auto changed = parse_timestamp(text_at(engine.stat(container, folder + name), "/mtime"));
      if (changed && changed < started) continue;
    }
    const auto reply =
        engine.send({"GET", fmt::format("/containers/{}/archive?path={}", container, folder + name)});
    // If the engine cannot show it, the container cannot start either.
    if (reply.ok()) found[name] = first_file_in(reply.body);
  }
  if (files_.empty()) run_ = text_at(details_, "/State/StartedAt");
  merge(found, false);
  save();
}

void EtcFiles::merge(const Contents& found, bool just_started) {
  for (const auto& [name, text] : found) {
    const auto [entry, is_new] = files_.try_emplace(name);
    auto& file = entry->second;
    if (is_new) {
      file = {just_started ? text : probably_generated(name, details_), text};
    } else if (is_same_run()) {
      file.edited = text;
    } else if (text != file.edited || run_.empty()) {
      // After a start that vprov has not seen, `text` may have edits of its own.
      file = {just_started || run_.empty() ? text : file.generated, reapply_edits(name, file, text)};
    }
  }
}

void EtcFiles::save() {
  if (auto bytes = EtcRecord{run_, files_}.bytes(); bytes != saved_)
    write_atomically(file_, saved_ = std::move(bytes));
}

void EtcFiles::export_to(const fs::path& file) const {
  write_atomically(file, EtcRecord{"", files_}.bytes());
}

}  // namespace vprov::docker
