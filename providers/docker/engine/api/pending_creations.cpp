#include "engine/api/pending_creations.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <fstream>

#include "base/formats/digest.h"

namespace vprov::docker {
namespace {

fs::path creation_notes(const Owner& owner) {
  return owner.folder / "creating";
}

bool is_younger(const fs::path& note, Seconds age) {
  std::error_code gone;
  const auto written = fs::last_write_time(note, gone);
  return !gone && std::chrono::abs(fs::file_time_type::clock::now() - written) < age;
}

}  // namespace

Reply send_creation(Engine& engine, const Owner& owner, Request request, const std::string& result,
                    Seconds timeout) {
  const auto note = creation_notes(owner) / hex_digest(result);
  make_private_folder(note.parent_path());
  write_all(open_file(note, O_WRONLY | O_CREAT | O_TRUNC),
            fmt::format("{}\n{:.0f}\n", result, timeout.count()));
  auto reply = engine.send(std::move(request));
  fs::remove(note);
  return reply;
}

void create_helper(Engine& engine, const Owner& owner, const std::string& name, const Json& body,
                   std::string_view purpose) {
  const auto reply = send_creation(engine, owner, {"POST", "/containers/create?name=" + name, body},
                                   "/containers/" + name + "/json");
  if (!reply.ok()) throw Error(fmt::format("cannot {}: {}", purpose, reply.message()));
}

void await_creations(Engine& engine, const Owner& owner, Task& task) {
  constexpr int silent_tries = 20;
  std::error_code none;
  for (const auto& note : fs::directory_iterator(creation_notes(owner), none)) {
    std::ifstream text(note.path());
    std::string result;
    double timeout = usual_creation_timeout.count();
    if (!std::getline(text, result)) continue;
    text >> timeout;
    for (int tries = 0; is_younger(note, Seconds(timeout)) && !engine.send({"GET", result}).ok(); ++tries) {
      if (tries == silent_tries) task.say("waiting for Docker to finish work that was cut short");
      pause_for(Seconds(0.05), task.stop());
    }
    fs::remove(note);
  }
}

}  // namespace vprov::docker
