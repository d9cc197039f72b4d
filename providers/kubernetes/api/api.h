#pragma once

#include "api/websocket.h"

namespace vprov::kubernetes {

struct Listing {
  std::vector<Json> items;
  std::string version;
};

// The user lacks the right, or an admission check has refused.
struct Forbidden : Error {
  using Error::Error;
};

inline const std::string volume_resource = "persistentvolumes";

// One namespace of one cluster. Making it contacts nothing. Any thread may call it.
// Each request is sent again after a 429, and with new credentials after a 401.
class Api {
 public:
  explicit Api(Context context);

  const Context& context() const { return context_; }
  const std::string& authority() const { return authority_; }
  // Such as "/api/v1/namespaces/default/pods", for "pods". Volumes and nodes are in no namespace.
  std::string path(std::string_view resource) const;

  Reply send(const Request& request);
  // Throws "cannot <action>" with Kubernetes' reason.
  Json require(std::string_view action, const Request& request);
  [[noreturn]] static void fail(std::string_view action, const Reply& reply);

  // Null if it is not there.
  Json find(const std::string& resource, const std::string& name, const std::stop_token& stop);
  // All pages of `path`, which may have a query.
  Listing list(const std::string& path, const std::stop_token& stop);
  // Nothing if the user may not look.
  std::optional<std::vector<Json>> list_if_allowed(const std::string& path, const std::stop_token& stop);
  std::unique_ptr<WebSocket> open_socket(const std::string& path, const std::stop_token& stop);

 private:
  Reply persist(const Request& request, const std::function<Reply(const Credentials&)>& attempt);

  Context context_;
  std::string authority_;
  Login login_{context_};
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
};

std::string name_of(const Json& object);
std::string uid_of(const Json& object);

}  // namespace vprov::kubernetes
