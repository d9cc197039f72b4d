#include "base/interruption.h"

namespace vprov {

std::stop_source interruption_source() {
  static const std::stop_source source;
  return source;
}

std::stop_token coming_interruption() {
  const auto source = interruption_source();
  return source.stop_requested() ? std::stop_token() : source.get_token();
}

}  // namespace vprov
