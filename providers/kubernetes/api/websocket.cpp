#include "api/websocket.h"

#include <fmt/format.h>
#include <sys/random.h>
#include <wslay/wslay.h>

#include "base/formats/base64.h"
#include "base/formats/digest.h"

namespace vprov::kubernetes {
namespace {

constexpr std::size_t most_read_at_once = 256 << 10;
constexpr const char* rfc_6455_id = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

}  // namespace

struct WebSocket::Callbacks {
  static ssize_t read(wslay_event_context* framing, std::uint8_t* data, std::size_t most, int /*flags*/,
                      void* self) {
    auto& socket = *static_cast<WebSocket*>(self);
    const auto size = socket.received_.copy(reinterpret_cast<char*>(data), most, socket.consumed_);
    socket.consumed_ += size;
    if (size == 0) wslay_event_set_error(framing, WSLAY_ERR_WOULDBLOCK);
    return size == 0 ? -1 : static_cast<ssize_t>(size);
  }

  static ssize_t write(wslay_event_context* /*framing*/, const std::uint8_t* data, std::size_t size,
                       int /*flags*/, void* self) {
    static_cast<WebSocket*>(self)->queued_.append(reinterpret_cast<const char*>(data), size);
    return static_cast<ssize_t>(size);
  }

  static int mask(wslay_event_context* /*framing*/, std::uint8_t* data, std::size_t size, void* /*self*/) {
    return ::getentropy(data, size);
  }

  static void take(wslay_event_context* /*framing*/, const wslay_event_on_msg_recv_arg* message, void* self) {
    if (message->opcode != WSLAY_BINARY_FRAME || message->msg_length == 0) return;
    static_cast<WebSocket*>(self)->messages_.emplace_back(reinterpret_cast<const char*>(message->msg),
                                                          message->msg_length);
  }
};

WebSocket::WebSocket(std::unique_ptr<Connection> connection)
    : connection_(std::move(connection)), framing_(nullptr, wslay_event_context_free) {
  const wslay_event_callbacks callbacks{.recv_callback = Callbacks::read,
                                        .send_callback = Callbacks::write,
                                        .genmask_callback = Callbacks::mask,
                                        .on_msg_recv_callback = Callbacks::take};
  wslay_event_context* framing = nullptr;
  if (wslay_event_context_client_init(&framing, &callbacks, this) != 0) throw std::bad_alloc();
  framing_.reset(framing);
  wslay_event_config_set_max_recv_msg_length(framing, 16 << 20);
}

Reply WebSocket::handshake(const std::string& path, const Credentials& credentials,
                           const std::stop_token& stop) {
  const auto key = to_base64(random_hex(8));
  auto reply = connection_->upgrade(
      {.path = path, .stop = stop}, credentials,
      {"Connection: Upgrade", "Upgrade: websocket", "Sec-WebSocket-Version: 13",
       "Sec-WebSocket-Protocol: v5.channel.k8s.io, v4.channel.k8s.io", "Sec-WebSocket-Key: " + key});
  const auto proof = from_base64(reply.header("sec-websocket-accept"));
  const auto proof_in_hex =
      fmt::format("{:02x}", fmt::join(std::vector<unsigned char>(proof.begin(), proof.end()), ""));
  if (reply.status == 101 && proof_in_hex != hex_digest(key + rfc_6455_id, "sha1")) throw not_an_api();
  return reply;
}

void WebSocket::queue(std::string_view message) {
  const wslay_event_msg frame{WSLAY_BINARY_FRAME, reinterpret_cast<const std::uint8_t*>(message.data()),
                              message.size()};
  wslay_event_queue_msg(framing_.get(), &frame);
  wslay_event_send(framing_.get());
}

std::vector<std::string> WebSocket::exchange() {
  fill();
  if (wslay_event_recv(framing_.get()) != 0 || wslay_event_want_read(framing_.get()) == 0) is_closed_ = true;
  received_.erase(0, std::exchange(consumed_, 0));
  wslay_event_send(framing_.get());  // Answers to pings.
  flush();
  return std::exchange(messages_, {});
}

// A connection that takes no more may still have something to read, so only `fill` finds it closed.
void WebSocket::flush() {
  while (has_backlog()) {
    if (writing_.empty()) writing_.swap(queued_);
    const auto size = connection_->client().write(std::string_view(writing_).substr(written_));
    if (size == 0U) return;
    written_ += size.value_or(writing_.size() - written_);
    if (written_ == writing_.size()) writing_.clear(), written_ = 0;
  }
}

void WebSocket::fill() {
  for (has_more_ = true; has_more_ && received_.size() < most_read_at_once;) {
    const auto bytes = connection_->client().read();
    is_closed_ |= !bytes;
    has_more_ = bytes && !bytes->empty();
    if (has_more_) received_ += *bytes;
  }
}

}  // namespace vprov::kubernetes
