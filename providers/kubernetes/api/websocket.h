#pragma once

#include <memory>

#include "api/connection.h"

struct wslay_event_context;  // NOLINT(readability-identifier-naming): wslay's

namespace vprov::kubernetes {

// The client's end, for one thread at a time. wslay does the framing, as libcurl cannot in every Debian.
class WebSocket {
 public:
  explicit WebSocket(std::unique_ptr<Connection> connection);

  // Status 101 if it is open.
  Reply handshake(const std::string& path, const Credentials& credentials, const std::stop_token& stop);

  void queue(std::string_view message);
  // Writes and reads what it can without waiting, and returns the messages that have arrived.
  std::vector<std::string> exchange();

  int fd() const { return connection_->client().fd(); }
  bool has_backlog() const { return !writing_.empty() || !queued_.empty(); }
  bool has_more() const { return has_more_; }  // `exchange` has more to read, even if `fd` does not say so.
  bool is_closed() const { return is_closed_; }

 private:
  struct Callbacks;
  void flush();
  void fill();

  std::unique_ptr<Connection> connection_;
  std::unique_ptr<wslay_event_context, void (*)(wslay_event_context*)> framing_;
  std::string queued_;
  std::string writing_;  // TLS wants a write that had to wait repeated as it was.
  std::size_t written_ = 0;
  std::string received_;
  std::size_t consumed_ = 0;
  std::vector<std::string> messages_;
  bool has_more_ = false;
  bool is_closed_ = false;
};

}  // namespace vprov::kubernetes
