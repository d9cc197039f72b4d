#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace vprov {

// Adds `bytes` to `text`, and keeps only its end: a guest or a program may talk without stopping.
inline void keep_tail(std::string& text, std::string_view bytes, std::size_t most = 2000) {
  text += bytes;
  text.erase(0, text.size() - std::min(text.size(), most));
}

}  // namespace vprov
