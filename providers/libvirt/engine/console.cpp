#include "engine/console.h"

#include <fcntl.h>
#include <pugixml.hpp>
#include <unistd.h>

#include <array>

#include "base/streams/tail.h"
#include "config/xml.h"

namespace vprov::libvirt {

Console::Console(const Domain& domain)
    : stream_(virStreamNew(virDomainGetConnect(domain.handle()), VIR_STREAM_NONBLOCK)) {
  if (stream_ && virDomainOpenConsole(domain.handle(), nullptr, stream_.get(), 0) == 0) return;
  // A daemon in a container often has no folder for its console locks. There, vprov is root.
  const bool cannot_lock = virGetLastErrorCode() == VIR_ERR_SYSTEM_ERROR;
  stream_.reset();
  if (!cannot_lock || domain.daemon().is_remote()) return;
  const auto xml = parse_xml(take_text(virDomainGetXMLDesc(domain.handle(), 0), "read a domain"));
  const auto path = xml.select_node("/domain/devices/console/@tty").attribute();
  terminal_ = Fd(::open(path.value(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

Console::~Console() {
  if (stream_) virStreamAbort(stream_.get());
}

void Console::read() {
  constexpr std::size_t bytes_kept = 16384;
  constexpr int most_reads = 1000;  // A guest may never stop.
  std::array<char, 4096> buffer;
  for (int reads = 0; is_open() && reads < most_reads; ++reads) {
    const auto count = stream_ ? virStreamRecv(stream_.get(), buffer.data(), buffer.size())
                               : ::read(terminal_.get(), buffer.data(), buffer.size());
    if (count <= 0) return;
    keep_tail(output_, std::string_view(buffer.data(), count), bytes_kept);
  }
}

}  // namespace vprov::libvirt
