#include "engine/host_lock.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>

#include "base/digest.h"
#include "base/error.h"
#include "base/stop.h"

namespace vprov::libvirt {

HostLock::HostLock(const Connection& /*connection*/, const std::string& subject, Task& task)
    : socket_(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_un address{.sun_family = AF_UNIX};
  ("vprov-libvirt-" + hex_digest(subject)).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  constexpr int attempts_in_silence = 150;
  for (int attempt = 1; ::bind(socket_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0;
       ++attempt) {
    if (errno != EADDRINUSE) throw_errno("cannot lock " + subject);
    if (attempt == attempts_in_silence) task.say("waiting for " + subject);
    pause_for(Seconds(0.02), task.stop());
  }
}

}  // namespace vprov::libvirt
