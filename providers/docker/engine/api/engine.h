#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/formats/json_pointer.h"
#include "engine/api/http.h"

namespace vprov::docker {

class SshLink;

// The Engine API. It finds the engine and agrees on a version when first used. Any thread may call it.
class Engine {
 public:
  // `former` is the endpoint that has the project's machines, if any.
  explicit Engine(std::string former = {});
  explicit Engine(Endpoint given);
  ~Engine();
  // It counts only before the first request.
  void prefer_podman();

  Reply send(Request request);
  // Returns the reply's JSON, if any. A refusal is thrown as "cannot <purpose>" with the engine's reason.
  Json require(std::string_view purpose, Request request);
  // The JSON at `path`, or null if there is no such thing.
  Json inspect(const std::string& path);
  // The "containers/json", "images/json", "networks" or "volumes" that pass one kind of filter.
  Json list(const std::string& what, const std::string& filter = {},
            const std::vector<std::string>& values = {});
  // What the engine says of a file in a container ("mtime", "linkTarget"...), or null.
  Json stat(const std::string& container, const std::string& path);

  Tunnel open_tunnel(Request request);

  // Over SSH, a stream that is cut off ends like any other. So note this before, and check it after the next
  // request.
  std::size_t breaks();
  void require_no_break_since(std::size_t breaks);
  SshLink* ssh_link();  // Null unless it is reached so.

  // It contacts nothing.
  Endpoint choose_endpoint() const { return given_ ? *given_ : find_endpoint(preference_); }
  const Endpoint& endpoint();
  bool is_podman();
  // What the engine says of itself and of its host. Asked once.
  const Json& info();
  bool is_rootless();
  // Without them, it can neither pause nor limit a container.
  bool has_cgroups();

 private:
  void negotiate();
  std::unique_ptr<HttpSession> take_session();
  // Calls `work` once the connection is up, and blames a failure on that if it has dropped.
  auto over_link(const std::stop_token& stop, const auto& work);

  std::mutex mutex_;
  EnginePreference preference_;
  std::optional<Endpoint> given_;
  Endpoint endpoint_;
  std::unique_ptr<SshLink> link_;
  bool is_podman_ = false;
  std::string prefix_;  // "/v1.41". Empty until the engine has answered.
  std::vector<std::unique_ptr<HttpSession>> idle_;
  std::mutex info_mutex_;
  Json info_;
};

}  // namespace vprov::docker
