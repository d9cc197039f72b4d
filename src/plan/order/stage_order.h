#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "plan/name_index.h"

namespace vprov::plan {

// Finds the one total order of the stages.
class StageOrder {
 public:
  // Starts from every `after`, and from the order in which each scope lists its stages.
  StageOrder(const Project& project, const NameIndex& names);

  // `why` completes "later ... earlier".
  void require(const Stage& later, const Stage& earlier, const Location& where, std::string_view why);

  // Throws an Error that prints the loop, if there is one.
  std::vector<const Stage*> solve() const;

 private:
  struct Reason {
    Location where;
    std::string_view why;
  };

  const std::vector<Stage>& stages_;
  std::vector<std::map<std::size_t, Reason>> earlier_;  // By written order.
};

}  // namespace vprov::plan
