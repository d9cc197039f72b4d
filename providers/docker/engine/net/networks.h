#pragma once

#include <deque>
#include <string>
#include <vector>

#include "config/container_spec.h"
#include "engine/api/engine.h"
#include "sdk/net/host_subnets.h"
#include "sdk/provider.h"

namespace vprov::docker {

struct EngineNetwork {
  std::string id;
  std::string name;
  std::string project;  // Of the project that made it, if one did.
  std::string role;     // "project", "subnet", or "dhcp" and a segment, if a project made it.
  std::vector<Subnet> subnets;
  std::vector<std::string> gateways;
  Json details;

  bool contains(Address address) const;
};

// The engine's networks as they are now, and the ones that a project adds. References to them stay valid.
class Networks {
 public:
  Networks(Engine& engine, const Owner& owner);

  // The network with the request's name or subnet, whoever made it, or else a new one.
  // A new one's gateway is none of the `fixed` addresses.
  const EngineNetwork& grant(const NetworkRequest& request, const std::vector<Address>& fixed, Task& task);
  // The project's network for `role`. A new one gets a free subnet: if it can, the one around `former`.
  const EngineNetwork& own(const std::string& role, const std::optional<Address>& former,
                           const Json& options);

  // These throw what `grant` and `own` would, and create nothing.
  void check(const NetworkRequest& request) const;
  void check_own() const;

  // Removes those that are the project's to remove, unless they are `needed` or a container is on them.
  void tear_down(const std::vector<std::string>& needed, Task& task);

 private:
  // The routes of the host that a new subnet must keep clear of.
  enum class Routes { none, direct, all };

  void refresh();
  const EngineNetwork* find(const NetworkRequest& request) const;
  std::string clash_with(const Subnet& subnet, Routes routes) const;
  const EngineNetwork* create(const std::string& role, const Subnet& subnet, Json body,
                              const Location& where);
  fs::path borrowed_mark(const EngineNetwork& network) const {
    return owner_.folder / "borrowed" / network.id;
  }

  Engine& engine_;
  const Owner& owner_;
  std::deque<EngineNetwork> networks_;
  mutable std::optional<std::vector<HostSubnet>> far_subnets_;  // Of an ssh:// engine's host, asked once.
};

// What the names of a project's networks contain, wherever its folder has moved.
std::string network_mark(const Owner& owner);

}  // namespace vprov::docker
