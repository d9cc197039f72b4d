#pragma once

#include <curl/curl.h>

#include <memory>

#include "base/error.h"
#include "http/message.h"

namespace vprov::http {

// There is no whole reply.
struct Failure : Error {
  Failure(CURLcode result, const std::string& detail) : Error(detail), code(result) {}
  CURLcode code;
};

// One connection through libcurl, kept open between requests. For one thread at a time.
class Client {
 public:
  Client();
  Client(Client&& other) noexcept;
  ~Client();

  // For the options of proxies and certificates. They last until `reset`.
  CURL* handle() const;
  void reset();

  // Each throws Failure, Cancelled, or what the sink throws.
  Reply send(const Request& request);
  // If is_upgrade(), the connection is a stream of bytes from then on. `patience` is for each silence, in
  // milliseconds.
  Reply upgrade(const Request& request, int patience = -1);

  // The stream, which never blocks.
  int fd() const;
  // How much of `bytes` went; after 0, write the same again. Nothing: the other side has stopped reading.
  std::optional<std::size_t> write(std::string_view bytes);
  // What has arrived, valid until the next call. Nothing: the end. Poll `fd` only after an empty answer.
  std::optional<std::string_view> read();

 private:
  void perform(const Request& request);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vprov::http
