#pragma once

#include <string>

#include "base/files.h"
#include "engine/domain.h"

namespace vprov::libvirt {

// Listens to a running machine's serial console. libvirt's own log of it would be for root alone.
class Console {
 public:
  explicit Console(const Domain& domain);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  bool is_open() const { return stream_ || terminal_; }
  // Never waits. The data arrives along with the answers to other calls, so it needs no event loop.
  void read();
  // The end of what has been read.
  const std::string& output() const { return output_; }

 private:
  StreamHandle stream_;
  Fd terminal_;
  std::string output_;
};

}  // namespace vprov::libvirt
