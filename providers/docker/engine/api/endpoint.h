#pragma once

#include <optional>
#include <string>

#include "base/files.h"
#include "base/json.h"
#include "config/ssh_url.h"

namespace vprov::docker {

// Where the engine listens.
struct Endpoint {
  std::string name;    // As the user knows it: "unix:///var/run/docker.sock".
  std::string socket;  // Empty for TCP. For SSH, the end on this host, once there is one.
  std::string url = "http://docker";
  std::string host = "127.0.0.1";  // Where its published ports are.
  fs::path certificates;           // The folder of ca.pem, cert.pem and key.pem.
  bool verify = true;
  bool was_found = false;  // Among the usual sockets: nothing has named it.
  std::optional<SshUrl> ssh;
  fs::path ssh_key;

  std::string identity() const;  // The same by whichever link the socket is named.
  // A port, even one of loopback, may be a tunnel's.
  bool is_local() const { return name.starts_with("unix://"); }
};

Endpoint endpoint_at(const std::string& name, const fs::path& certificates = {}, bool verify = true);

// What a project knows of its engine, for when the environment names none.
struct EnginePreference {
  std::string former;  // The endpoint that has its machines.
  bool podman = false;
};

// The engine that the docker program would use: DOCKER_HOST, else the current context. Without either, the
// first of the usual sockets of Docker and Podman that exists.
Endpoint find_endpoint(const EnginePreference& preference = {});

// The docker program's config.json, or an empty object.
Json client_config();

}  // namespace vprov::docker
