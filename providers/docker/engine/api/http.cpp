#include "engine/api/http.h"

#include <fmt/core.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"
#include "http/upgrade.h"

namespace vprov::docker {
namespace {

[[noreturn]] void throw_unreachable(const Endpoint& endpoint, CURLcode code) {
  if (endpoint.socket.empty() && (code == CURLE_COULDNT_CONNECT || code == CURLE_OPERATION_TIMEDOUT)) {
    throw Error(
        fmt::format(
            "cannot reach Docker at {}: the connection is refused or lost, or the engine is not running",
            endpoint.name),
        "Check that `docker info` works, then try again. `vprov up` goes on where it stopped.");
  }
  if (code != CURLE_COULDNT_CONNECT) {
    throw Error(
        fmt::format("the connection to Docker at {} failed: {}", endpoint.name, curl_easy_strerror(code)),
        "Check that `docker info` works.");
  }
  if (endpoint.socket.ends_with("/podman.sock")) {
    throw Error(fmt::format("Podman does not answer at {}", endpoint.name),
                fmt::format("Turn its socket on: systemctl {}enable --now podman.socket",
                            ::getuid() == 0 ? "" : "--user "));
  }
  if (!endpoint.socket.empty() && ::access(endpoint.socket.c_str(), W_OK) != 0 && errno == EACCES) {
    throw Error(fmt::format("permission denied on the Docker socket {}", endpoint.socket),
                "Join the socket's group (`sudo usermod -aG docker $USER`) and log in again.");
  }
  throw Error(fmt::format("the Docker engine is not running at {}", endpoint.name),
              "Start it (`sudo systemctl start docker`), or point DOCKER_HOST to one that runs.");
}

http::Client handle_for(const Endpoint& endpoint) {
  http::Client client;
  curl_easy_setopt(client.handle(), CURLOPT_PROXY, "");
  curl_easy_setopt(client.handle(), CURLOPT_CONNECTTIMEOUT, 10L);
  // Without these, a step would wait for ever for a tcp:// engine that has gone.
  curl_easy_setopt(client.handle(), CURLOPT_TCP_KEEPALIVE, endpoint.socket.empty() ? 1L : 0L);
  curl_easy_setopt(client.handle(), CURLOPT_TCP_KEEPIDLE, 10L);
  curl_easy_setopt(client.handle(), CURLOPT_TCP_KEEPINTVL, 3L);
  if (!endpoint.socket.empty()) {
    curl_easy_setopt(client.handle(), CURLOPT_UNIX_SOCKET_PATH, endpoint.socket.c_str());
  }
  if (endpoint.certificates.empty()) return client;

  for (const auto& [option, name] :
       {std::pair{CURLOPT_CAINFO, "ca.pem"}, {CURLOPT_SSLCERT, "cert.pem"}, {CURLOPT_SSLKEY, "key.pem"}}) {
    const auto file = endpoint.certificates / name;
    if (fs::exists(file)) curl_easy_setopt(client.handle(), option, file.c_str());
  }
  curl_easy_setopt(client.handle(), CURLOPT_SSL_VERIFYPEER, endpoint.verify ? 1L : 0L);
  curl_easy_setopt(client.handle(), CURLOPT_SSL_VERIFYHOST, endpoint.verify ? 2L : 0L);
  return client;
}

http::Request as_http(const Endpoint& endpoint, const Request& request) {
  http::Request sent{request.method, endpoint.url, request.path, request.headers, {},
                     request.upload, request.sink, request.stop};
  sent.headers.emplace_back("Content-Type: application/json");
  if (request.method == "POST") sent.body = request.body.is_null() ? "" : to_text(request.body);
  return sent;
}

}  // namespace

std::string Reply::message() const {
  const auto json = Json::parse(body, nullptr, false);
  return std::string(trim(json.is_object() ? json.value("message", body) : body));
}

HttpSession::HttpSession(const Endpoint& endpoint) : endpoint_(endpoint), client_(handle_for(endpoint)) {}

Reply HttpSession::send(const Request& request) {
  try {
    auto reply = client_.send(as_http(endpoint_, request));
    debug("docker: {} {}: {}", request.method, request.path, reply.status);
    return {std::move(reply)};
  } catch (const http::Failure& failure) {
    throw_unreachable(endpoint_, failure.code);
  }
}

Tunnel::Tunnel(const Endpoint& endpoint, const Request& request) : client_(handle_for(endpoint)) {
  auto sent = as_http(endpoint, request);
  sent.headers.insert(sent.headers.end(), {"Host: docker", "Connection: Upgrade", "Upgrade: tcp"});
  try {
    if (const auto reply = client_.upgrade(sent); !is_upgrade(reply)) {
      throw Error("Docker refused to run a command: " + Reply{reply}.message());
    }
  } catch (const http::Failure& failure) {
    throw_unreachable(endpoint, failure.code);
  }
}

void Tunnel::end_input() const {
  ::shutdown(fd(), SHUT_WR);
}

}  // namespace vprov::docker
