#include "engine/storage/box_copies.h"

#include "base/environment.h"
#include "base/formats/digest.h"
#include "config/daemon/selection.h"
#include "sdk/ssh/keys.h"

namespace vprov::libvirt {
namespace {

fs::path notes_folder(const std::string& box_id) {
  return data_home() / "libvirt-loans" / box_id;
}

}  // namespace

void note_box_copy(const std::string& box_id, const Daemon& daemon) {
  if (daemon.kind == Daemon::Kind::system) return;
  ssh::keep_private_file(notes_folder(box_id) / hex_digest(daemon.name()).substr(0, 16), daemon.uri);
}

void forget_box_copies(const std::string& box_id, const std::function<void(const Daemon&)>& forget) {
  const auto folder = notes_folder(box_id);
  // This computer's system daemon gets no notes. One who has used another may not have it at all.
  const auto selected = selected_daemon_if_valid({});
  Findings failures;
  failures.attempt(
      [&] { forget(selected && selected->kind == Daemon::Kind::system ? *selected : Daemon{}); });
  if (fs::exists(folder)) failures = {};
  std::error_code none;
  for (const auto& note : fs::directory_iterator(folder, none)) {
    if (note.path().filename().string().find('.') != std::string::npos) continue;  // A draft.
    failures.attempt([&] {
      forget(Daemon::at(read_file(note)));
      fs::remove(note);
    });
  }
  failures.throw_errors();
  fs::remove_all(folder);
}

}  // namespace vprov::libvirt
