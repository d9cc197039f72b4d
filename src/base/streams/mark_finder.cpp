#include "base/streams/mark_finder.h"

#include <algorithm>

namespace vprov {

std::string_view MarkFinder::take(std::string_view bytes) {
  if (found_) return bytes;
  held_ += bytes;
  if (const auto at = held_.find(mark_); at != std::string::npos) {
    const auto behind = held_.size() - at - mark_.size();
    found_ = true;
    held_.resize(at);
    pass(at);
    return bytes.substr(bytes.size() - behind);
  }
  auto safe = held_.size() - std::min(held_.size(), mark_.size());
  while (!mark_.starts_with(std::string_view(held_).substr(safe))) ++safe;
  pass(safe);
  return {};
}

void MarkFinder::pass(std::size_t count) {
  if (sink_ && count > 0) sink_(stream_, std::string_view(held_).substr(0, count));
  held_.erase(0, count);
}

}  // namespace vprov
