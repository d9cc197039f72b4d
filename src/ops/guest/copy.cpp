#include "ops/guest/copy.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "machines/folder_rounds.h"
#include "script/download.h"
#include "script/guest_path.h"
#include "script/upload.h"

namespace vprov::ops {
namespace {

void copy_with(Session& session, const Selectors& machine, const std::function<void(Guest&, Task&)>& copy) {
  const auto name = select_running(session, machine).spec.name;
  session.listen_for_interrupts();
  auto& cluster = session.cluster();
  auto task = cluster.task(name);
  machines::with_folders_in_sync(cluster, {name}, machines::OnSyncFailure::warn,
                                 [&] { copy(cluster.guest(name), task); });
}

}  // namespace

void upload(Session& session, const Selectors& machine, const std::string& source,
            const std::string& destination, IntoFolder into_folder) {
  if (!fs::exists(source))
    throw Error(fmt::format("there is no file or folder {}", source),
                "The source is a path on the workstation. 'vprov download' copies the other way.");
  copy_with(session, machine, [&](Guest& guest, Task& task) {
    const bool goes_inside =
        into_folder == IntoFolder::yes && fs::is_directory(source) && !destination.ends_with('/') &&
        guest.capture("cd; test -d " + guest_path_word(destination), As::user, {}, task.stop()).status == 0;
    vprov::upload(guest, fs::absolute(source), destination + (goes_inside ? "/" : ""), task, random_hex(8));
    task.say(fmt::format("uploaded {} to {}", source, destination));
  });
}

void download(Session& session, const Selectors& machine, const std::string& source,
              const std::string& destination) {
  copy_with(session, machine, [&](Guest& guest, Task& task) {
    vprov::download(guest, source, destination, task);
    task.say(fmt::format("downloaded {} to {}", source, destination));
  });
}

}  // namespace vprov::ops
