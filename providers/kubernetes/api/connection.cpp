#include "api/connection.h"

#include <fmt/core.h>

#include "base/environment.h"
#include "base/formats/address.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"

namespace vprov::kubernetes {
namespace {

struct ServerUrl {
  std::string scheme;
  std::string host;
  std::string port;
  std::string prefix;

  explicit ServerUrl(const std::string& server) {
    const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
    const auto part = [&](CURLUPart which) {
      char* text = nullptr;
      curl_url_get(url.get(), which, &text, CURLU_DEFAULT_PORT);
      const std::unique_ptr<char, decltype(&curl_free)> held(text, curl_free);
      return std::string(text != nullptr ? text : "");
    };
    curl_url_set(url.get(), CURLUPART_URL, server.c_str(), 0);
    scheme = part(CURLUPART_SCHEME), host = part(CURLUPART_HOST), port = part(CURLUPART_PORT);
    if (part(CURLUPART_PATH) != "/") prefix = part(CURLUPART_PATH);
    if (host.empty() || (scheme != "http" && scheme != "https")) {
      throw Error(fmt::format("the kubeconfig's server '{}' is not an https address", server),
                  "Correct it with `kubectl config set-cluster`.");
    }
  }

  bool is_loopback() const {
    return host == "localhost" || host == "[::1]" || (host.starts_with("127.") && Address::parse(host));
  }
};

void set_blob(CURL* curl, CURLoption option, const std::string& bytes) {
  curl_blob blob{const_cast<char*>(bytes.data()), bytes.size(), CURL_BLOB_COPY};  // It is only read.
  if (!bytes.empty()) curl_easy_setopt(curl, option, &blob);
}

// As kubectl chooses it. libcurl would also take ALL_PROXY, and prefer the names in lower case.
void set_proxy(CURL* curl, const Context& context, const ServerUrl& server) {
  const auto either = [](const char* name, const char* other) {
    return environment(name).value_or(environment(other).value_or(""));
  };
  auto proxy = text_at(context.cluster, "/proxy-url");
  const auto spared = proxy.empty() ? either("NO_PROXY", "no_proxy") : "";
  if (proxy.empty() && !server.is_loopback()) {
    proxy =
        server.scheme == "https" ? either("HTTPS_PROXY", "https_proxy") : either("HTTP_PROXY", "http_proxy");
  }
  // A private cluster's name may be known only behind the proxy.
  if (proxy.starts_with("socks5://")) proxy.insert(proxy.find(':'), "h");
  curl_easy_setopt(curl, CURLOPT_PROXY, proxy.c_str());
  curl_easy_setopt(curl, CURLOPT_NOPROXY, spared.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPPROXYTUNNEL, 1L);
}

}  // namespace

Error not_an_api() {
  return Error("the server did not answer as a Kubernetes API does", "Check the kubeconfig's `server`.");
}

Json Reply::json() const {
  auto value = Json::parse(body, nullptr, false);
  if (value.is_object()) return value;
  throw not_an_api();
}

std::string Reply::message() const {
  const auto said = text_at(Json::parse(body, nullptr, false), "/message");
  return said.empty() ? fmt::format("HTTP status {} {}", status, trim(body).substr(0, 300)) : said;
}

long Reply::retry_after() const {
  return std::strtol(header("retry-after").c_str(), nullptr, 10);
}

http::Request Connection::prepare(const Request& request, const Credentials& credentials) {
  auto* curl = client_.handle();
  client_.reset();
  const ServerUrl server(context_.server);
  auto name = text_at(context_.cluster, "/tls-server-name");
  if (name.empty()) name = server.host;
  route_.reset(curl_slist_append(nullptr, fmt::format("::{}:{}", server.host, server.port).c_str()));
  if (name != server.host) curl_easy_setopt(curl, CURLOPT_CONNECT_TO, route_.get());
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, 20L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPIDLE, 15L);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPINTVL, 5L);
  set_proxy(curl, context_, server);
  if (is_true(member(context_.cluster, "/insecure-skip-tls-verify"))) {
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (!authority_.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  set_blob(curl, CURLOPT_CAINFO_BLOB, authority_);
  set_blob(curl, CURLOPT_SSLCERT_BLOB, credentials.certificate);
  set_blob(curl, CURLOPT_SSLKEY_BLOB, credentials.key);

  std::vector<std::string> headers{fmt::format("Host: {}:{}", server.host, server.port), "User-Agent: vprov"};
  // No token crosses a network in the clear.
  if (server.scheme == "https" || server.is_loopback()) {
    headers.insert(headers.end(), credentials.headers.begin(), credentials.headers.end());
  }
  return {.method = request.method,
          .origin = fmt::format("{}://{}:{}", server.scheme, name, server.port),
          .path = server.prefix + request.path,
          .headers = std::move(headers),
          .body = request.body.is_null() ? std::nullopt : std::optional(to_text(request.body)),
          .sink = request.stream,
          .stop = request.stop};
}

void Connection::explain(const http::Failure& failure) const {
  const auto& said = failure.problems().front().what;
  if (failure.code == CURLE_PEER_FAILED_VERIFICATION) {
    throw Error(
        fmt::format("the certificate of the Kubernetes API at {} is not one that the kubeconfig trusts: {}",
                    context_.server, said),
        "If the cluster has been made anew, get its new kubeconfig.");
  }
  throw Unreachable(fmt::format("cannot reach the Kubernetes API at {}: {}", context_.server, said),
                    "Check the network, any proxy and `kubectl cluster-info`, and run the command again.");
}

Reply Connection::send(const Request& request, const Credentials& credentials) {
  if (request.stop.stop_requested()) throw Cancelled();
  auto sent = prepare(request, credentials);
  const std::string type = request.method == "PATCH" ? "merge-patch+json" : "json";
  sent.headers.insert(sent.headers.end(),
                      {"Accept: application/json", "Content-Type: application/" + type, "Expect:"});
  if (!request.stream) {  // An admission webhook may take 30 s.
    curl_easy_setopt(client_.handle(), CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(client_.handle(), CURLOPT_LOW_SPEED_TIME, 35L);
  }
  try {
    return {client_.send(sent)};
  } catch (const http::Failure& failure) {
    explain(failure);
  }
}

Reply Connection::upgrade(const Request& request, const Credentials& credentials,
                          const std::vector<std::string>& headers) {
  auto sent = prepare(request, credentials);
  sent.headers.insert(sent.headers.end(), headers.begin(), headers.end());
  try {
    return {client_.upgrade(sent, 60'000)};
  } catch (const http::Failure& failure) {
    explain(failure);
  }
}

}  // namespace vprov::kubernetes
