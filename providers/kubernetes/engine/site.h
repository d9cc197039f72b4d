#pragma once

#include "api/mirror.h"
#include "config/pod_settings.h"
#include "sdk/provider.h"

namespace vprov::kubernetes {

// The project's part of one namespace. Any thread may call it.
class Site {
 public:
  Site(Context context, std::string project);

  Api& api() { return api_; }
  const std::string& project() const { return project_; }
  Mirror& pods() { return pods_; }
  Mirror& claims() { return claims_; }
  Mirror& events() { return events_; }

  // What tells it from another, for storing.
  Json address() const;

  // As the watch last saw it. Null if it has not, or is broken.
  Json watched_pod(const std::string& uid);
  // By name.
  std::map<std::string, Json> list(const std::string& resource, const std::stop_token& stop);
  // Returns the object, or the one of its name that is there already.
  Json create(const std::string& resource, const Json& object, const std::stop_token& stop);
  // Asks for that. Returns the object's uid, which is empty if there was none.
  std::string remove(const std::string& resource, const std::string& name, const std::stop_token& stop,
                     const Json& options = Json::object());
  // The same for a pod, a claim or a volume, and returns when it is gone.
  void remove_and_wait(const std::string& resource, const std::string& name, Seconds limit, Task& task,
                       const Json& options = Json::object());

  // Whether the cluster is known to have no storage class, nor a volume of others that a claim could bind.
  bool lacks_storage(const std::stop_token& stop);

  // The name of the ConfigMap that holds the agent, which is created if need be.
  std::string agent_map(const std::stop_token& stop);
  void forget_agent_map();

 private:
  Api api_;
  std::string project_;
  Mirror pods_;
  Mirror claims_;
  Mirror volumes_;
  Mirror events_;
  std::mutex mutex_;
  std::string agent_map_;
  std::optional<bool> lacks_storage_;
};

inline const std::string claim_resource = "persistentvolumeclaims";
inline constexpr const char* storage_classes_path = "/apis/storage.k8s.io/v1/storageclasses";

// "the namespace 'lab' at https://...", for a Site::address().
std::string describe_site(const Json& address);

// Opens each site once.
class Sites {
 public:
  explicit Sites(std::string project) : project_(std::move(project)) {}

  // Each may be empty, for the kubeconfig's choice.
  Site& open(const std::string& context, const std::string& name_space);
  Site& of(const MachineSpec& spec);
  // The one that is selected today, which need not be the one that has it.
  Site& of(const Instance& machine) { return of(machine.today ? *machine.today : machine.spec); }

 private:
  std::string project_;
  std::mutex mutex_;
  std::map<std::pair<std::string, std::string>, std::shared_ptr<Site>> sites_;
};

}  // namespace vprov::kubernetes
