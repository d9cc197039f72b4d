#include "api/api.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "base/formats/json_pointer.h"
#include "base/formats/percent.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/text.h"

namespace vprov::kubernetes {

Api::Api(Context context)
    : context_(std::move(context)), authority_(embedded_or_file(context_.cluster, "certificate-authority")) {}

std::string Api::path(std::string_view resource) const {
  if (resource.starts_with(volume_resource) || resource.starts_with("nodes"))
    return fmt::format("/api/v1/{}", resource);
  return fmt::format("/api/v1/namespaces/{}/{}", percent_encoded(context_.name_space), resource);
}

Reply Api::persist(const Request& request, const std::function<Reply(const Credentials&)>& attempt) {
  constexpr int most_attempts = 10;
  bool has_renewed = false;
  for (int attempts = 1;; ++attempts) {
    const auto credentials = login_.current(request.stop);
    auto reply = attempt(credentials);
    debug("kubernetes: {} {}: {}", request.method, request.path, reply.status);
    if (reply.status == 401) {
      if (!std::exchange(has_renewed, true) && login_.renew(credentials, request.stop)) continue;
      throw Error(
          fmt::format("the Kubernetes API at {} refuses the credentials of the context '{}' ({}): its "
                      "token or certificate has expired, or is not for this cluster",
                      context_.server, context_.name, reply.message()),
          "Log in to the cluster again, and run the command again.");
    }
    const bool is_busy = reply.status == 429 || (reply.status >= 500 && reply.retry_after() > 0);
    if (!is_busy || attempts == most_attempts) return reply;
    // Threads that were turned away together must not come back together.
    std::random_device chance;
    const Seconds spread(std::uniform_real_distribution(0.0, 0.25 * attempts)(chance));
    pause_for(Seconds(std::clamp(reply.retry_after(), 1L, 60L)) + spread, request.stop);
  }
}

Reply Api::send(const Request& request) {
  return persist(request, [&](const Credentials& credentials) {
    std::unique_lock lock(mutex_);
    if (idle_.empty()) idle_.push_back(std::make_unique<Connection>(context_, authority_));
    auto connection = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    auto reply = connection->send(request, credentials);
    lock.lock();
    if (idle_.size() < 16) idle_.push_back(std::move(connection));
    return reply;
  });
}

void Api::fail(std::string_view action, const Reply& reply) {
  const auto what = fmt::format("cannot {}: {}", action, reply.message());
  if (reply.status == 429 || reply.status >= 500)
    throw Error(what, "The cluster is busy or failing. Run the command again.");
  const auto* hint =
      "`vprov doctor --provider kubernetes` checks the rights, the quota and the pod security level.";
  if (reply.status == 403) throw Forbidden(what, hint);
  throw Error(what, hint);
}

Json Api::require(std::string_view action, const Request& request) {
  const auto reply = send(request);
  if (!reply.ok()) fail(action, reply);
  return reply.json();
}

Json Api::find(const std::string& resource, const std::string& name, const std::stop_token& stop) {
  const auto reply = send({.path = path(resource + "/" + name), .stop = stop});
  if (reply.status == 404) return {};
  if (!reply.ok()) fail(fmt::format("read {}/{}", resource, name), reply);
  return reply.json();
}

Listing Api::list(const std::string& path, const std::stop_token& stop) {
  const auto query = path.find('?');
  const auto first_page = path + (query == std::string::npos ? "?" : "&") + "limit=500";
  Listing listing;
  std::string next;
  for (int restarts = 0;;) {
    const auto reply =
        send({.path = first_page + (next.empty() ? "" : "&continue=" + percent_encoded(next)), .stop = stop});
    if (reply.status == 410 && ++restarts < 5) {  // The earlier pages are too old to go on from.
      listing = {};
      next.clear();
      continue;
    }
    if (!reply.ok()) fail("list " + fs::path(path.substr(0, query)).filename().string(), reply);
    const auto page = reply.json();
    // Taking a stranger's answer for an empty list would make machines seem lost.
    if (!page.contains("items")) throw not_an_api();
    for (const auto& item : page["items"]) listing.items.push_back(item);
    listing.version = text_at(page, "/metadata/resourceVersion");
    next = text_at(page, "/metadata/continue");
    if (next.empty()) return listing;
  }
}

std::optional<std::vector<Json>> Api::list_if_allowed(const std::string& path, const std::stop_token& stop) {
  try {
    return list(path, stop).items;
  } catch (const Forbidden&) {
    return std::nullopt;
  }
}

std::unique_ptr<WebSocket> Api::open_socket(const std::string& path, const std::stop_token& stop) {
  std::unique_ptr<WebSocket> socket;
  const auto reply = persist({.path = path, .stop = stop}, [&](const Credentials& credentials) {
    socket = std::make_unique<WebSocket>(std::make_unique<Connection>(context_, authority_));
    return socket->handshake(path, credentials, stop);
  });
  if (reply.status != 101) fail("run a command in its pod", reply);
  return socket;
}

std::string name_of(const Json& object) {
  return text_at(object, "/metadata/name");
}

std::string uid_of(const Json& object) {
  return text_at(object, "/metadata/uid");
}

}  // namespace vprov::kubernetes
