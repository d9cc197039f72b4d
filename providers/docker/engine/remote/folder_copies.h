#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "engine/containers.h"
#include "engine/storage/images.h"
#include "sdk/folders/archived_folders.h"

namespace vprov::docker {

// The copies of config/remote_request.h. While a container runs, vprov syncs them as it does any machine's.
// This does so at its start, and through a temporary container while it does not run.
class FolderCopies {
 public:
  FolderCopies(std::shared_ptr<Engine> engine, const Owner& owner)
      : engine_(std::move(engine)), owner_(owner), containers_(*engine_, owner) {}

  // Makes the finished `body` of a "create" request one that mounts copies.
  void add_to(Json& body, const Instance& machine, const ContainerSpec& container_spec, const Origin& origin,
              Task& task);

  // A command of the user's needs its files from the start, and may write to them until its end.
  static bool serves_a_command(const Container& container);
  void sync_before_start(const Instance& machine, const Container& container, Task& task);
  void sync_stopped(const Instance& machine, const Container& container, Task& task);
  void sync_running(const Instance& machine, const Container& container, Guest& guest, Task& task);
  // As Provider::fetch_copies. The volume outlives a container that is removed by hand.
  bool fetch(const Instance& machine, Images& images, Task& task);

 private:
  std::string volume_name(const Instance& machine) const;
  // `guest` is null if the container at `path` has no shell.
  using HelperWork = std::function<void(const std::string& path, Guest* guest)>;
  void with_helper(const Instance& machine, const ContainerSpec& container_spec, const std::string& image,
                   const HelperWork& work);
  void sync_through_helper(const Instance& machine, const ContainerSpec& container_spec, const Origin& origin,
                           Task& task);
  enum class Archives { due, done };
  struct Access {
    std::string path;  // Of a container that has the volume.
    Guest* guest;
    Archives archives;
  };
  // False if the guest lacks the tools.
  bool sync(const Instance& machine, const ContainerSpec& container_spec, const Origin& origin,
            const Access& access, Task& task);
  ArchiveWay archive_way(const std::string& path, Task& task) const;

  std::shared_ptr<Engine> engine_;
  const Owner& owner_;
  Containers containers_;
  std::mutex mutex_;
  std::set<std::string> just_filled_;  // Machines whose new container has yet to start.
};

}  // namespace vprov::docker
