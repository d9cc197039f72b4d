#pragma once

#include <string>
#include <string_view>

#include "base/process.h"

namespace vprov {

// Passes one stream on, up to a mark. Only what may be the beginning of the mark is held back.
class MarkFinder {
 public:
  MarkFinder(std::string mark, Stream stream, OutputSink sink)
      : mark_(std::move(mark)), stream_(stream), sink_(std::move(sink)) {}

  // Takes pieces that may end anywhere, and returns what of `bytes` lies behind the mark.
  std::string_view take(std::string_view bytes);
  bool found() const { return found_; }
  // The stream has ended without the mark.
  void give_up() { pass(held_.size()); }

 private:
  void pass(std::size_t count);

  std::string mark_;
  Stream stream_;
  OutputSink sink_;
  std::string held_;
  bool found_ = false;
};

}  // namespace vprov
