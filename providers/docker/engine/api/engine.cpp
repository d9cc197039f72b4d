#include "engine/api/engine.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/formats/base64.h"
#include "base/formats/percent.h"
#include "base/interruption.h"
#include "base/text.h"
#include "base/workers.h"
#include "engine/api/ssh/ssh_link.h"

namespace vprov::docker {
namespace {

// Minor versions of API 1. No single one suits every engine.
constexpr int oldest_api = 40;
constexpr int newest_api = 44;

constexpr std::size_t max_idle_sessions = 16;

}  // namespace

Engine::Engine(std::string former) : preference_{std::move(former)} {}
Engine::Engine(Endpoint given) : given_(std::move(given)) {}
Engine::~Engine() = default;

void Engine::negotiate() {
  const std::scoped_lock lock(mutex_);
  if (!prefix_.empty()) return;
  endpoint_ = choose_endpoint();
  if (endpoint_.ssh) {
    link_ = std::make_unique<SshLink>(endpoint_, [&](const fs::path& socket) {
      endpoint_.socket = socket;
      return problems_of([&] { HttpSession(endpoint_).send({"GET", "/_ping"}); }).empty();
    });
  }
  auto session = std::make_unique<HttpSession>(endpoint_);
  const auto reply = session->send({.method = "GET", .path = "/_ping", .stop = coming_interruption()});
  const auto version = reply.header("api-version");
  if (!version.starts_with("1.")) {
    throw Error(fmt::format("{} does not answer like a Docker engine: {}", endpoint_.name,
                            reply.message().substr(0, 200)),
                "Check DOCKER_HOST and DOCKER_TLS_VERIFY.");
  }
  int minor = 0;
  std::from_chars(&version[2], version.data() + version.size(), minor);
  if (minor < oldest_api) {
    throw Error(fmt::format("the Docker engine at {} is too old: its API is {}", endpoint_.name, version),
                "Install Docker 19.03 or later.");
  }
  is_podman_ = !reply.header("libpod-api-version").empty();
  prefix_ = fmt::format("/v1.{}", std::min(minor, newest_api));
  idle_.push_back(std::move(session));
}

std::unique_ptr<HttpSession> Engine::take_session() {
  negotiate();
  const std::scoped_lock lock(mutex_);
  if (idle_.empty()) return std::make_unique<HttpSession>(endpoint_);
  auto session = std::move(idle_.back());
  idle_.pop_back();
  return session;
}

auto Engine::over_link(const std::stop_token& stop, const auto& work) {
  if (!link_) return work();
  link_->socket(stop);
  const auto before = link_->breaks();
  try {
    return work();
  } catch (const Error&) {
    if (link_->breaks() != before || link_->host().has_dropped()) throw link_->host().dropped();
    throw;
  }
}

std::size_t Engine::breaks() {
  return ssh_link() != nullptr ? link_->breaks() : 0;
}

void Engine::require_no_break_since(std::size_t breaks) {
  if (this->breaks() != breaks) throw link_->host().dropped();
}

SshLink* Engine::ssh_link() {
  negotiate();
  return link_.get();
}

Reply Engine::send(Request request) {
  auto session = take_session();
  request.path.insert(0, prefix_);
  // Podman would give all files of an archive to the container's user.
  if (is_podman_ && request.method == "PUT") request.path += "&copyUIDGID=false";
  auto reply = over_link(request.stop, [&] { return session->send(request); });
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < max_idle_sessions) idle_.push_back(std::move(session));
  return reply;
}

Json Engine::require(std::string_view purpose, Request request) {
  const auto reply = send(std::move(request));
  if (!reply.ok()) throw Error(fmt::format("cannot {}: {}", purpose, reply.message()));
  // Podman answers some requests with a word, or with an empty line.
  const auto answer = trim(reply.body);
  return answer.empty() || answer == "OK" ? Json() : Json::parse(answer);
}

Json Engine::inspect(const std::string& path) {
  const auto reply = send({"GET", path});
  if (reply.status == 404) return {};
  if (!reply.ok()) throw Error(fmt::format("Docker cannot show {}: {}", path, reply.message()));
  return Json::parse(reply.body);
}

Json Engine::list(const std::string& what, const std::string& filter,
                  const std::vector<std::string>& values) {
  auto filters = Json::object();
  if (!filter.empty()) filters[filter] = values;
  const auto* stopped_too = what == "containers/json" ? "all=1&" : "";
  return require(
      "ask Docker for its " + what.substr(0, what.find('/')),
      {"GET", fmt::format("/{}?{}filters={}", what, stopped_too, percent_encoded(to_text(filters)))});
}

Json Engine::stat(const std::string& container, const std::string& path) {
  const auto reply =
      send({"HEAD", fmt::format("/containers/{}/archive?path={}", container, percent_encoded(path))});
  const auto facts = reply.header("x-docker-container-path-stat");
  return facts.empty() ? Json() : Json::parse(from_base64(facts));
}

Tunnel Engine::open_tunnel(Request request) {
  negotiate();
  request.path.insert(0, prefix_);
  return over_link(request.stop, [&] { return Tunnel(endpoint_, request); });
}

const Json& Engine::info() {
  const std::scoped_lock lock(info_mutex_);
  if (info_.is_null()) info_ = require("ask the engine about itself", {"GET", "/info"});
  return info_;
}

void Engine::prefer_podman() {
  const std::scoped_lock lock(mutex_);
  preference_.podman = true;
}

bool Engine::is_podman() {
  negotiate();
  return is_podman_;
}

// The engine's description of itself is slow, and root's socket says enough.
bool Engine::is_rootless() {
  struct stat socket {};
  if (endpoint().is_local() && ::stat(endpoint_.socket.c_str(), &socket) == 0 && socket.st_uid == 0)
    return false;
  const auto& options = member(info(), "/SecurityOptions");
  return std::find(options.begin(), options.end(), "name=rootless") != options.end();
}

// A user gets none of version 1, and those of version 2 only from systemd.
bool Engine::has_cgroups() {
  return !is_rootless() ||
         (text_at(info(), "/CgroupDriver") == "systemd" && text_at(info(), "/CgroupVersion") != "1");
}

const Endpoint& Engine::endpoint() {
  negotiate();
  return endpoint_;
}

}  // namespace vprov::docker
