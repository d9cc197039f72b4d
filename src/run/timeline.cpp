#include "run/timeline.h"

#include <algorithm>

namespace vprov::run {

void Timeline::begin(plan::NodeId node, std::optional<plan::NodeId> held_by, Span span) {
  span.start = span.end = now();
  entries_[node] = {std::move(span), held_by};
}

void Timeline::end(plan::NodeId node) {
  entries_.at(node).span.end = now();
  last_ = node;
}

void Timeline::sum_up(Summary& summary) const {
  summary.took = now();
  std::map<std::string, Span> stages;
  for (const auto& [node, entry] : entries_) {
    const auto& span = entry.span;
    if (span.stage.empty()) continue;
    auto& whole =
        stages.try_emplace(span.stage, Span{{}, span.stage, {}, span.start, span.end}).first->second;
    whole.start = std::min(whole.start, span.start);
    whole.end = std::max(whole.end, span.end);
  }
  for (const auto& [name, span] : stages) summary.stages.push_back(span);
  std::ranges::sort(summary.stages, {}, &Span::start);

  for (auto node = last_; node; node = entries_.at(*node).held_by) {
    summary.longest_chain.push_back(entries_.at(*node).span);
  }
  std::ranges::reverse(summary.longest_chain);
}

}  // namespace vprov::run
