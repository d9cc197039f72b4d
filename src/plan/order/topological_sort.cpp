#include "plan/order/topological_sort.h"

#include <algorithm>
#include <functional>
#include <queue>

namespace vprov::plan {
namespace {

// Whatever could not be taken waits for something else that could not, so following that leads into a loop.
std::vector<std::size_t> find_loop(const std::vector<std::vector<std::size_t>>& waits,
                                   const std::vector<std::size_t>& unmet) {
  std::vector<std::size_t> path;
  std::vector<bool> seen(waits.size());
  std::size_t item = std::ranges::find_if(unmet, [](auto count) { return count > 0; }) - unmet.begin();
  while (!seen[item]) {
    seen[item] = true;
    path.push_back(item);
    item = *std::ranges::find_if(waits[item], [&](auto other) { return unmet[other] > 0; });
  }
  return {std::ranges::find(path, item), path.end()};
}

}  // namespace

Sorted sort_by_waits(const std::vector<std::vector<std::size_t>>& waits) {
  std::vector<std::vector<std::size_t>> waiters(waits.size());
  std::vector<std::size_t> unmet(waits.size());
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> ready;
  for (std::size_t item = 0; item < waits.size(); ++item) {
    for (const auto other : waits[item]) waiters[other].push_back(item);
    unmet[item] = waits[item].size();
    if (unmet[item] == 0) ready.push(item);
  }

  Sorted sorted;
  while (!ready.empty()) {
    sorted.order.push_back(ready.top());
    ready.pop();
    for (const auto waiter : waiters[sorted.order.back()]) {
      if (--unmet[waiter] == 0) ready.push(waiter);
    }
  }
  if (sorted.order.size() < waits.size()) sorted.loop = find_loop(waits, unmet);
  return sorted;
}

}  // namespace vprov::plan
