#pragma once

#include <cstddef>
#include <vector>

namespace vprov::plan {

struct Sorted {
  std::vector<std::size_t> order;
  // Empty unless no order exists. Each item waits for the next, and the last for the first.
  std::vector<std::size_t> loop;
};

// Repeatedly takes the lowest item whose `waits` have all been taken.
Sorted sort_by_waits(const std::vector<std::vector<std::size_t>>& waits);

}  // namespace vprov::plan
