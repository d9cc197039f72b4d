#pragma once

#include <memory>

#include "http/message.h"

// libcurl cannot hand over a connection that a request has upgraded, so Boost.Beast words that one exchange.
namespace vprov::http {

std::string request_bytes(const Request& request);

class UpgradeReader {
 public:
  UpgradeReader();
  ~UpgradeReader();

  // The reply once it is whole. That of an upgrade (101, or 200 from older Docker engines) ends with its
  // head, and its `body` is what has arrived of the stream. Throws an Error if the bytes are not HTTP.
  std::optional<Reply> feed(std::string_view bytes);
  // The connection has ended. A refusal counts even if its body is cut short.
  std::optional<Reply> finish() const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  std::string unread_;
};

inline bool is_upgrade(const Reply& reply) {
  return reply.status == 101 || reply.status == 200;
}

}  // namespace vprov::http
