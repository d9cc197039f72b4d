#pragma once

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/error.h"

namespace vprov::fuzz {

// Takes what libFuzzer hands over apart.
class Input {
 public:
  Input(const char* data, std::size_t size) : rest_(data, size) {}

  std::string rest() const { return std::string(rest_); }
  std::size_t byte() { return rest_.empty() ? 0 : static_cast<unsigned char>(take(1).front()); }

  std::string line() {
    std::string text(take(rest_.find('\n')));
    take(1);
    return text;
  }

 private:
  std::string_view take(std::size_t size) {
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  std::string_view rest_;
};

inline void require(bool promise) {
  if (!promise) std::abort();
}

// A parser may refuse its input with an Error. Any other exception is a finding.
bool accepts(const auto& parse) {
  try {
    parse();
    return true;
  } catch (const Error&) {
    return false;
  }
}

// `read(size)` reads a stream in pieces of that size. Where it is cut must make no difference.
void require_same_in_pieces(std::size_t size, const auto& read) {
  require(read(size + 1) == read(std::string_view::npos / 2));
}

void in_pieces(std::string_view bytes, std::size_t size, const auto& take) {
  for (std::size_t at = 0; at < bytes.size(); at += size) take(bytes.substr(at, size));
}

}  // namespace vprov::fuzz
