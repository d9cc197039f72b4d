#include "engine/api/endpoint.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/error.h"
#include "base/formats/digest.h"
#include "sdk/diagnostics.h"

namespace vprov::docker {
namespace {

fs::path client_folder() {
  const auto folder = environment("DOCKER_CONFIG");
  return folder ? fs::path(*folder) : home_folder() / ".docker";
}

Json read_client_file(const fs::path& path) {
  std::error_code unreachable;
  if (!fs::exists(path, unreachable) || fs::is_empty(path)) return Json::object();
  auto object = Json::parse(read_file(path), nullptr, false);
  if (!object.is_object()) throw Error(path.string() + " is not a JSON object", "Repair or remove the file.");
  return object;
}

Endpoint endpoint_of_context(const std::string& context) {
  const auto folder = client_folder() / "contexts";
  const auto meta = read_client_file(folder / "meta" / hex_digest(context) / "meta.json");
  const auto entry = meta.value(Json::json_pointer("/Endpoints/docker"), Json::object());
  if (!entry.contains("Host")) {
    throw Error(fmt::format("the Docker context '{}' does not exist", context),
                "Choose one with `docker context use`, or correct DOCKER_CONTEXT.");
  }
  const auto certificates = folder / "tls" / hex_digest(context) / "docker";
  const bool verify = !entry.value("SkipTLSVerify", false);
  return endpoint_at(entry.at("Host"), fs::exists(certificates) || !verify ? certificates : "", verify);
}

std::string usual_socket(const EnginePreference& preference) {
  const auto own = environment("XDG_RUNTIME_DIR").value_or(fmt::format("/run/user/{}", ::getuid()));
  std::vector<std::string> sockets{"/var/run/docker.sock", own + "/docker.sock", own + "/podman/podman.sock",
                                   "/run/podman/podman.sock"};
  for (const auto& socket : sockets) {
    if (endpoint_at("unix://" + socket).identity() == preference.former) return socket;
  }
  if (preference.podman)
    std::erase_if(sockets, [](const std::string& socket) { return socket.ends_with("docker.sock"); });
  // One that the user may open comes before one that only exists.
  for (const int access : {W_OK, F_OK}) {
    for (const auto& socket : sockets) {
      if (::access(socket.c_str(), access) == 0) return socket;
    }
  }
  // The error then speaks of the engine that is installed.
  const bool means_podman =
      preference.podman || (locate_program("dockerd").empty() && !locate_program("podman").empty());
  return means_podman ? (::getuid() == 0 ? "/run" : own) + "/podman/podman.sock" : sockets.front();
}

}  // namespace

Endpoint endpoint_at(const std::string& name, const fs::path& certificates, bool verify) {
  if (name.starts_with("unix://")) return {.name = name, .socket = name.substr(7)};
  if (name.starts_with("ssh://")) {
    const auto url = SshUrl::parse(name);
    const auto key = environment("CONTAINER_HOST") == name ? environment("CONTAINER_SSHKEY") : std::nullopt;
    return {.name = name, .host = url.host, .ssh = url, .ssh_key = key.value_or("")};
  }
  auto authority = name.starts_with("tcp://") ? name.substr(6) : name;
  if (authority.find("://") != std::string::npos) {
    throw Error(fmt::format("cannot reach Docker at {}: vprov speaks unix://, ssh:// and tcp:// only", name),
                "Correct DOCKER_HOST, or the context.");
  }
  authority = authority.substr(0, authority.find('/'));
  const bool tls = !certificates.empty();
  if (authority.find(':') == std::string::npos || authority.ends_with(']')) {
    authority += tls ? ":2376" : ":2375";
  }
  if (authority.starts_with(':')) authority.insert(0, "localhost");
  auto host = authority.substr(0, authority.rfind(':'));
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  return {name, "", (tls ? "https://" : "http://") + authority, host, certificates, verify};
}

std::string Endpoint::identity() const {
  std::error_code hidden;
  const auto real = fs::weakly_canonical(socket, hidden);
  return !is_local() || hidden ? name : "unix://" + real.string();
}

Endpoint find_endpoint(const EnginePreference& preference) {
  if (const auto host = environment("CONTAINER_HOST")) {
    if (preference.podman || preference.former == *host) return endpoint_at(*host);
  }
  if (const auto host = environment("DOCKER_HOST")) {
    const bool verify = environment("DOCKER_TLS_VERIFY").has_value();
    if (!verify && !environment("DOCKER_TLS")) return endpoint_at(*host);
    return endpoint_at(*host, environment("DOCKER_CERT_PATH").value_or(client_folder()), verify);
  }
  const auto context = environment("DOCKER_CONTEXT").value_or(client_config().value("currentContext", ""));
  if (!context.empty() && context != "default" && !preference.podman) return endpoint_of_context(context);
  auto endpoint = endpoint_at("unix://" + usual_socket(preference));
  endpoint.was_found = true;
  return endpoint;
}

Json client_config() {
  return read_client_file(client_folder() / "config.json");
}

}  // namespace vprov::docker
