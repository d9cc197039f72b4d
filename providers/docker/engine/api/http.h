#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/stop.h"
#include "engine/api/endpoint.h"
#include "http/client.h"

namespace vprov::docker {

struct Request {
  std::string method;
  std::string path;
  Json body;  // Null: none.
  std::vector<std::string> headers;
  std::function<void(std::string_view)> sink;  // Takes a successful reply's body as it comes.
  std::stop_token stop;
  fs::path upload;  // A file to send as the body.
};

struct Reply : http::Reply {
  bool ok() const { return status < 400; }
  std::string message() const;  // The engine's reason for a failure.
};

// One connection to the engine, kept open between requests. For one thread at a time.
class HttpSession {
 public:
  explicit HttpSession(const Endpoint& endpoint);

  Reply send(const Request& request);

 private:
  const Endpoint& endpoint_;
  http::Client client_;
};

// A connection that a request has turned into a two-way stream of bytes. Once made, it never blocks.
class Tunnel {
 public:
  Tunnel(const Endpoint& endpoint, const Request& request);

  int fd() const { return client_.fd(); }
  // How much of `bytes` went. Nothing: the other side has stopped reading.
  std::optional<std::size_t> send(std::string_view bytes) { return client_.write(bytes); }
  // What has arrived, valid until the next call. Nothing: the end. Poll `fd` only after an empty answer.
  std::optional<std::string_view> receive() { return client_.read(); }
  void end_input() const;

 private:
  http::Client client_;
};

}  // namespace vprov::docker
