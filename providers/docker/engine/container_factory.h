#pragma once

#include <set>

#include "engine/containers.h"
#include "engine/net/host_ports.h"
#include "engine/remote/folder_copies.h"
#include "engine/storage/copier.h"
#include "engine/storage/extras.h"
#include "engine/storage/images.h"

namespace vprov::docker {

// Makes containers from their specs.
class ContainerFactory {
 public:
  ContainerFactory(Engine& engine, const Owner& owner, Images& images, HostPorts& ports, FolderCopies& copies)
      : engine_(engine),
        owner_(owner),
        containers_(engine, owner),
        images_(images),
        ports_(ports),
        copies_(copies) {}

  // A container with nothing but its image's files.
  void create(Instance& machine, const ContainerSpec& container_spec, Task& task);
  // A container with the files and volumes of the machine's stopped one, in its place.
  void replace(Instance& machine, const ContainerSpec& container_spec, Task& task);
  // The same, with the files of `image` and with `volumes`. `defaults` are those of its first image.
  void restore(Instance& machine, const ContainerSpec& container_spec, const Image& image,
               const Json& defaults, const Volumes& volumes, const Extras& extras, Task& task);

  // The machine's container, once it has all its files and no older one is left. Call it before each use of
  // them.
  Container finish(const Instance& machine, Task& task);

  // Throws if something outside the project is missing that a new container would need.
  void check(const ContainerSpec& container_spec);

 private:
  struct CreateRequest {
    Origin origin;
    Json body;
    std::set<std::string> linked_networks;
  };

  CreateRequest prepare(Instance& machine, const ContainerSpec& container_spec, Task& task);
  void add_links(CreateRequest& request, const ContainerSpec& container_spec, const std::string& own_network);
  void submit(CreateRequest&& request, const Instance& machine, const ContainerSpec& container_spec,
              const Image& image, const Volumes& volumes, Task& task);

  Engine& engine_;
  const Owner& owner_;
  Containers containers_;
  Images& images_;
  HostPorts& ports_;
  FolderCopies& copies_;
};

}  // namespace vprov::docker
