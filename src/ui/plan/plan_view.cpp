#include "ui/plan/plan_view.h"

#include "base/masking/secrets.h"

namespace vprov::ui {

PlanView::Section PlanView::boots() const {
  Section section;
  for (const auto node : graph.boots) {
    if (graph.nodes[node].included) section.nodes.push_back(node);
  }
  return section;
}

std::vector<PlanView::Section> PlanView::steps() const {
  std::vector<Section> sections(1);
  for (const auto* stage : step_order.stages()) sections.push_back({stage});
  for (plan::NodeId id = 0; id < graph.nodes.size(); ++id) {
    const auto& node = graph.nodes[id];
    if (!shows_step(id)) continue;
    sections[node.stage == nullptr ? 0 : step_order.index_of(*node.stage) + 1].nodes.push_back(id);
  }
  return sections;
}

bool PlanView::shows_step(plan::NodeId id) const {
  const auto& node = graph.nodes[id];
  return node.included && node.kind == plan::Node::Kind::step && !step_order.at(node.at).left_to;
}

std::string PlanView::label(plan::NodeId node) const {
  return graph.nodes[node].kind == plan::Node::Kind::boot ? "boot" : masked(plan::label_of(step(node)));
}

}  // namespace vprov::ui
