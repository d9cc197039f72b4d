#pragma once

#include <map>

#include "config/etc_edits.h"
#include "engine/containers.h"

namespace vprov::docker {

// A record of a container's /etc/hosts, /etc/resolv.conf and /etc/hostname. They are in no image, and Docker
// writes them anew at each start, so vprov keeps the edits and makes them again.
class EtcFiles {
 public:
  // Loads the record, if there is one. `details` is what the engine says of the container.
  EtcFiles(const Instance& machine, const Container& container, Json details);

  // For a running container. Notes the edits, and first makes the earlier ones again if it has restarted.
  // False if it has no shell, or has ended.
  bool update(Guest& guest, bool just_started, const std::stop_token& stop);

  // Notes the edits of a container in any state, and changes nothing in it. Podman shows them only
  // while it runs.
  void read(Engine& engine);
  // The same through another container, which has `mounts`. The engine shows no file of a container whose
  // folders have moved, or creates them anew in the attempt.
  void read_through(Engine& engine, const std::string& other);
  Json mounts() const;

  // Saves the record for a container that will take this one's place.
  void export_to(const fs::path& file) const;

 private:
  using Contents = std::map<std::string, std::string>;  // By the file's name.

  std::vector<std::string> names() const;
  void download(Engine& engine, const std::string& container, const std::string& folder);
  bool is_same_run() const { return run_ == text_at(details_, "/State/StartedAt"); }
  void merge(const Contents& found, bool just_started);
  void save();

  fs::path file_;
  Json details_;
  std::string saved_;
  std::string run_;  // The start after which the container had the edits. Empty if it never had them.
  std::map<std::string, EtcFile> files_;
};

}  // namespace vprov::docker
