#include "creations.h"

#include <fcntl.h>

#include <fstream>

#include "base/digest.h"
#include "base/stop.h"

namespace vprov::docker {
namespace {

// Without this limit, a request that was never sent would be awaited for ever.
constexpr std::chrono::seconds slowest_creation(10);

fs::path creation_notes(const Owner& owner) {
  return owner.folder / "creating";
}

bool is_recent(const fs::path& note) {
  std::error_code gone;
  const auto written = fs::last_write_time(note, gone);
  return !gone && std::chrono::abs(fs::file_time_type::clock::now() - written) < slowest_creation;
}

}  // namespace

Reply send_creation(Engine& engine, const Owner& owner, Request request, const std::string& result) {
  const auto note = creation_notes(owner) / hex_digest(result);
  make_private_folder(note.parent_path());
  write_all(open_file(note, O_WRONLY | O_CREAT | O_TRUNC), result);
  auto reply = engine.send(std::move(request));
  fs::remove(note);
  return reply;
}

void await_creations(Engine& engine, const Owner& owner) {
  std::error_code none;
  for (const auto& note : fs::directory_iterator(creation_notes(owner), none)) {
    std::string result;
    if (!std::getline(std::ifstream(note.path()), result)) continue;
    while (is_recent(note) && !engine.send({"GET", result}).ok()) pause_for(Seconds(0.05), {});
    fs::remove(note);
  }
}

}  // namespace vprov::docker
