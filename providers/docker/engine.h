#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "http.h"

namespace vprov::docker {

// The Engine API. It finds the engine and agrees on a version when first used. Any thread may call it.
class Engine {
 public:
  Reply send(Request request);
  // Returns the reply's JSON, if any. A refusal is thrown as "cannot <purpose>" with the engine's reason.
  Json require(std::string_view purpose, Request request);
  // The JSON at `path`, or null if there is no such thing.
  Json inspect(const std::string& path);
  // The "containers/json", "images/json", "networks" or "volumes" that pass one kind of filter.
  Json list(const std::string& what, const std::string& filter = {},
            const std::vector<std::string>& values = {});
  Tunnel open_tunnel(Request request);

  const Endpoint& endpoint();

 private:
  void negotiate();
  std::unique_ptr<Session> take_session();

  std::mutex mutex_;
  Endpoint endpoint_;
  std::string prefix_;  // "/v1.41". Empty until the engine has answered.
  std::vector<std::unique_ptr<Session>> idle_;
};

// The member at a JSON pointer, or null. The engine leaves out what is empty, or sends null.
const Json& member(const Json& json, const std::string& pointer);
std::string text_at(const Json& json, const std::string& pointer);

}  // namespace vprov::docker
