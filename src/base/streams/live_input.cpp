#include "base/streams/live_input.h"

#include <unistd.h>

namespace vprov {

LiveInput* LiveInput::behind(std::istream* input) {
  return input == nullptr ? nullptr : dynamic_cast<LiveInput*>(input->rdbuf());
}

std::string LiveInput::read_some() const {
  std::string bytes(64 << 10, '\0');
  const auto count = TEMP_FAILURE_RETRY(::read(fd_, bytes.data(), bytes.size()));
  bytes.resize(count > 0 ? count : 0);
  return bytes;
}

LiveInput::int_type LiveInput::underflow() {
  piece_ = head_.empty() ? read_some() : take_head();
  setg(piece_.data(), piece_.data(), piece_.data() + piece_.size());
  return piece_.empty() ? traits_type::eof() : traits_type::to_int_type(piece_.front());
}

}  // namespace vprov
