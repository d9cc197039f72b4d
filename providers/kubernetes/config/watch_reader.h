#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/json.h"

namespace vprov::kubernetes {

// Cuts the body of a watch into its events, which come one a line.
class WatchReader {
 public:
  // Calls `take` for each event that is now whole. Throws at a line that is none.
  void feed(std::string_view bytes, const std::function<void(const Json&)>& take);

 private:
  std::string line_;
};

}  // namespace vprov::kubernetes
