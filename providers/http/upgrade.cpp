#include "http/upgrade.h"

#include <sstream>
#include <utility>

// Boost 1.74 forgets <utility>.
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>

#include "base/error.h"

namespace vprov::http {

namespace beast = boost::beast::http;

std::string request_bytes(const Request& request) {
  beast::request<beast::string_body> message;
  message.method_string(request.method);
  message.target(request.path);
  for (const auto& line : request.headers) {
    const auto colon = line.find(':');
    message.insert(line.substr(0, colon), line.substr(colon + 1));
  }
  message.body() = request.body.value_or("");
  message.prepare_payload();
  std::ostringstream bytes;
  bytes << message;
  return bytes.str();
}

struct UpgradeReader::Parser {
  beast::response_parser<beast::string_body> http;
};

UpgradeReader::UpgradeReader() : parser_(std::make_unique<Parser>()) {
  parser_->http.header_limit(64 << 10);
}

UpgradeReader::~UpgradeReader() = default;

std::optional<Reply> UpgradeReader::feed(std::string_view bytes) {
  auto& parser = parser_->http;
  unread_ += bytes;
  while (!unread_.empty()) {
    boost::system::error_code failure;
    const bool had_head = parser.is_header_done();
    unread_.erase(0, parser.put(boost::asio::buffer(unread_), failure));
    if (failure == beast::error::need_more && unread_.size() < 1 << 20) break;
    if (failure) throw Error("the server's answer is not HTTP: " + failure.message());
    if (auto reply = had_head ? std::nullopt : finish(); reply && is_upgrade(*reply)) {
      reply->body = std::move(unread_);
      return reply;
    }
    if (parser.is_done()) return finish();
  }
  return std::nullopt;
}

std::optional<Reply> UpgradeReader::finish() const {
  if (!parser_->http.is_header_done()) return std::nullopt;
  const auto& message = parser_->http.get();
  Reply reply{message.result_int(), message.body()};
  for (const auto& field : message) {
    reply.add_header(std::string(field.name_string()), std::string(field.value()));
  }
  return reply;
}

}  // namespace vprov::http
