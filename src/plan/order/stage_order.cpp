#include "plan/order/stage_order.h"

#include <fmt/core.h>

#include "plan/order/topological_sort.h"

namespace vprov::plan {

StageOrder::StageOrder(const Project& project, const NameIndex& names)
    : stages_(project.stages), earlier_(stages_.size()) {
  for (const auto& stage : stages_) {
    for (const auto& mention : stage.after.value_or(std::vector<Mention>{})) {
      if (const auto* other = names.find_stage(mention.name)) {
        require(stage, *other, mention.where, "waits for");
      }
    }
    for (const auto& watched : stage.watch.stages) {
      require(stage, names.stage(watched), watched.where, "watches");
    }
  }
  const auto keep_listed_order = [&](const std::vector<Mention>& listed) {
    for (std::size_t i = 1; i < listed.size(); ++i) {
      require(names.stage(listed[i]), names.stage(listed[i - 1]), listed[i].where, "is listed after");
    }
  };
  keep_listed_order(project.top_level_stages);
  for (const auto& machine : project.machines) keep_listed_order(machine.stages);
}

void StageOrder::require(const Stage& later, const Stage& earlier, const Location& where,
                         std::string_view why) {
  earlier_[&later - stages_.data()].try_emplace(&earlier - stages_.data(), Reason{where, why});
}

std::vector<const Stage*> StageOrder::solve() const {
  std::vector<std::vector<std::size_t>> waits(stages_.size());
  for (std::size_t stage = 0; stage < stages_.size(); ++stage) {
    for (const auto& [other, reason] : earlier_[stage]) waits[stage].push_back(other);
  }
  const auto [order, loop] = sort_by_waits(waits);

  if (!loop.empty()) {
    std::string text = "the stages form a cycle:";
    for (std::size_t i = 0; i < loop.size(); ++i) {
      const auto next = loop[(i + 1) % loop.size()];
      const auto& [where, why] = earlier_[loop[i]].at(next);
      text +=
          fmt::format("\n    '{}' {} '{}' ({})", stages_[loop[i]].name, why, stages_[next].name, where.str());
    }
    throw Error(stages_[loop.front()].where, text, "Remove one of these waits, or move a block.");
  }

  std::vector<const Stage*> stages;
  stages.reserve(order.size());
  for (const auto stage : order) stages.push_back(&stages_[stage]);
  return stages;
}

}  // namespace vprov::plan
