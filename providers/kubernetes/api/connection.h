#pragma once

#include <functional>
#include <memory>

#include "api/credentials.h"
#include "base/error.h"
#include "http/client.h"

namespace vprov::kubernetes {

struct Request {
  std::string method = "GET";
  std::string path;  // With its query.
  Json body;
  std::stop_token stop;
  // For a watch: takes the body of a success as it comes, for as long as that lasts.
  std::function<void(std::string_view)> stream;
};

struct Reply : http::Reply {
  bool ok() const { return status / 100 == 2 || status == 101; }
  Json json() const;
  std::string message() const;  // Kubernetes' own words for a failure.
  long retry_after() const;     // Seconds, or 0.
};

Error not_an_api();

// The API server cannot be reached, or has gone away.
struct Unreachable : Error {
  using Error::Error;
};

// One connection to the API server, through libcurl, for one thread at a time.
class Connection {
 public:
  // `authority` holds the certificates that vouch for the server. Empty: the system's.
  Connection(const Context& context, const std::string& authority)
      : context_(context), authority_(authority) {}

  Reply send(const Request& request, const Credentials& credentials);
  // After status 101, `client` is a stream of bytes.
  Reply upgrade(const Request& request, const Credentials& credentials,
                const std::vector<std::string>& headers);
  http::Client& client() { return client_; }

 private:
  http::Request prepare(const Request& request, const Credentials& credentials);
  [[noreturn]] void explain(const http::Failure& failure) const;

  const Context& context_;
  const std::string& authority_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> route_{nullptr, curl_slist_free_all};
  http::Client client_;
};

}  // namespace vprov::kubernetes
