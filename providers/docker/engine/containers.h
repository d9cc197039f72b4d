#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/net/addresses.h"

namespace vprov::docker {

// How a container came about. It is kept in a label, so that it exists exactly as long as the container.
struct Origin {
  std::string name;  // The one that the container should have.
  int generation = 0;
  std::string image_id;
  Json defaults;  // Of the machine's first image. An image of its files has old settings mixed into its own.

  std::string temporary_name() const { return name + "_next" + std::to_string(generation); }
};

void from_json(const Json& json, Origin& value);
void to_json(Json& json, const Origin& value);

// One of a project's containers, as the engine lists it.
struct Container {
  std::string id;
  std::string name;
  std::string machine;
  Power power = Power::stopped;
  Origin origin;
  Json listing;
  std::string podman_run;  // Another each time that it starts. Docker has that in the listing.

  std::string path() const { return "/containers/" + id; }
};

// A project's containers and their anonymous volumes. Nothing else can be reached through it.
//
// New settings need a new container. It is made beside the old one, under a temporary name and with a higher
// generation, and from then on it is the machine. `remove_older` clears up, so a crash at any point loses
// nothing.
class Containers {
 public:
  Containers(Engine& engine, const Owner& owner) : engine_(engine), owner_(owner) {}

  // The container of each machine that has one.
  std::map<std::string, Container> all();
  std::optional<Container> find(const std::string& machine);
  // Throws an Error if there is none.
  Container get(const std::string& machine);
  // Removes the machine's older containers, and gives the newest its name.
  Container remove_older(const std::string& machine);

  // Connects and disconnects until the container is on the networks given, at the addresses given.
  void wire(const Container& container, const std::vector<Attachment>& attachments);

  // Throws an Error that says so if the engine cannot pause.
  void pause(const Container& container);

  // The container's anonymous volumes, by the path where they are mounted.
  std::map<std::string, std::string> anonymous_volumes(const Container& container);
  // Removes the machine's containers and anonymous volumes. Returns the named volumes that it used.
  std::vector<std::string> remove(const std::string& machine);

  // Removes the machine's volumes whose names start with `prefix`, but for those that `container` has.
  void remove_unused_volumes(const Container& container, const std::string& prefix = {});
  // Succeeds if there is no such thing.
  void erase(const std::string& path, std::string_view what);

  Json labels_for(const std::string& machine) const;

 private:
  std::vector<Container> list(const std::vector<std::string>& labels);
  std::vector<std::string> filter_for(const std::string& machine) const;
  void leave_networks(const Container& container);
  std::vector<std::string> volumes_of(const std::string& machine);

  Engine& engine_;
  const Owner& owner_;
};

}  // namespace vprov::docker
