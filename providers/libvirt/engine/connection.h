#pragma once

#include <libvirt/libvirt.h>
#include <libvirt/virterror.h>

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "config/daemon/daemon.h"
#include "sdk/ssh/remote_host.h"

// Owners for what libvirt's C API returns, and its errors as exceptions.
namespace vprov::libvirt {

template <auto release>
struct Releaser {
  void operator()(auto* handle) const { release(handle); }
};

using DomainHandle = std::unique_ptr<virDomain, Releaser<virDomainFree>>;
using NetworkHandle = std::unique_ptr<virNetwork, Releaser<virNetworkFree>>;
using PoolHandle = std::unique_ptr<virStoragePool, Releaser<virStoragePoolFree>>;
using VolumeHandle = std::unique_ptr<virStorageVol, Releaser<virStorageVolFree>>;
using StreamHandle = std::unique_ptr<virStream, Releaser<virStreamFree>>;

// An open connection to a daemon. It stands for its virConnect in libvirt's calls.
class Connection {
 public:
  explicit Connection(Daemon daemon);

  operator virConnect*() const { return handle_.get(); }
  const Daemon& daemon() const { return daemon_; }
  // Null unless the daemon is remote.
  ssh::RemoteHost* remote_host() const { return remote_host_.get(); }
  // Whether the login that carries it has dropped.
  bool is_lost() const { return remote_host_ && remote_host_->drops() != earlier_drops_; }
  // Differs after each boot of the daemon's host.
  const std::string& boot_id() const { return boot_id_; }
  // libvirt's, as in 8'002'000.
  unsigned long version() const;

 private:
  void open_remote();

  Daemon daemon_;
  std::shared_ptr<ssh::RemoteHost> remote_host_;
  std::size_t earlier_drops_ = 0;
  std::string boot_id_;
  std::unique_ptr<virConnect, Releaser<virConnectClose>> handle_;
};

// Throws "cannot <action>" with this thread's last libvirt error.
[[noreturn]] void throw_libvirt_error(const std::string& action, std::string hint = {});

inline int checked(int status, const std::string& action) {
  if (status < 0) throw_libvirt_error(action);
  return status;
}

template <typename Object>
Object* checked(Object* object, const std::string& action) {
  if (object == nullptr) throw_libvirt_error(action);
  return object;
}

// Like checked, but null if libvirt says that there is no such thing, or no longer.
bool last_error_is_absence();
template <typename Object>
Object* if_present(Object* object, const std::string& action) {
  return object == nullptr && last_error_is_absence() ? nullptr : checked(object, action);
}

// Text that libvirt has allocated. Empty if its subject is gone.
std::string take_text(char* text, const std::string& action);

// The result of one of the virXxxListAllYyy functions.
template <typename Handle, typename Parent>
std::vector<Handle> list_all(int (*list)(Parent*, typename Handle::pointer**, unsigned),
                             std::type_identity_t<Parent*> parent, unsigned flags = 0) {
  typename Handle::pointer* items = nullptr;
  const int count = checked(list(parent, &items, flags), "list what libvirt has");
  std::vector<Handle> handles(items, items + count);
  std::free(items);
  return handles;
}

}  // namespace vprov::libvirt
