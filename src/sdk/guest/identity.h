#pragma once

#include <future>
#include <string>
#include <vector>

#include "base/json.h"
#include "sdk/guest.h"
#include "sdk/task.h"

// What tells a Linux guest from its copies: the machine-id, the SSH host keys and the login key.
namespace vprov {

// What a copy has to be given anew.
struct Identity {
  bool machine_id = false;
  std::vector<std::string> host_keys;  // Their types: "rsa", "ed25519"...
};

void from_json(const Json& json, Identity& identity);
void to_json(Json& json, const Identity& identity);

enum class HostKeys {
  stay,       // Until a NewIdentity, so that a copy's sshd starts without making any.
  made_anew,  // By each copy when it boots, for one that vprov may not be there to see.
};

// Prepares a running guest for being copied. Halt it next. `login_key` is a public key that no user is to
// trust any longer, or empty.
Identity forget_identity(Guest& guest, HostKeys host_keys, const std::string& login_key, Task& task);

// Makes its keys in the background, so make one before the copy starts.
class NewIdentity {
 public:
  NewIdentity(const Identity& needed, const std::stop_token& stop);

  // Once, to a copy that has started for the first time. After a crash, another may take its place.
  void give_to(Guest& guest, Task& task) const;
  // The same as a script for root, which holds private keys. Empty if there is nothing to give.
  std::string script() const;

 private:
  std::shared_future<std::string> code_;
};

}  // namespace vprov
