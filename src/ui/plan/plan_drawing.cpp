// The plan as a picture, in Graphviz's and Mermaid's languages. Names appear only in escaped labels.
#include <fmt/core.h>

#include <cctype>
#include <set>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "ui/plan/plan_view.h"

namespace vprov::ui {
namespace {

// How one language writes the parts of a picture.
struct Notation {
  std::string_view head;
  std::string_view open_group;  // Number, title.
  std::string_view close_group;
  std::string_view box;  // Id, machine, work.
  std::string_view idle;
  std::string_view joint;
  std::string_view edge;
  std::string_view tail;
  std::string (*escape)(std::string_view);
};

std::string dot_text(std::string_view text) {
  const auto plain = replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"");
  return replace_all(replace_all(plain, "&", "&amp;"), "\n", "\\n");
}

std::string mermaid_text(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = byte >= 0x80 || std::isalnum(byte) != 0 ||
                       std::string_view(" -.,/").find(c) != std::string_view::npos;
    escaped += plain ? std::string{c} : fmt::format("#{};", byte);
  }
  return escaped;
}

// What each node is drawn as waiting for. A barrier is drawn only where it joins several waits.
struct Edges {
  std::vector<std::set<plan::NodeId>> waits;
  std::vector<plan::NodeId> joints;

  explicit Edges(const PlanView& view) : waits(view.graph.nodes.size()) {
    std::vector<bool> drawn(waits.size());
    std::vector<bool> awaited(waits.size());
    for (const auto& node : view.graph.nodes) {
      for (const auto* others : {&node.waits, &node.follows}) {
        for (const auto other : *others) awaited[other] = awaited[other] || node.included;
      }
    }
    for (const auto id : plan::sorted_nodes(view.graph, view.step_order)) {
      const auto& node = view.graph.nodes[id];
      if (!node.included) continue;
      auto others = node.waits;
      others.insert(others.end(), node.follows.begin(), node.follows.end());
      for (const auto other : others) {
        if (drawn[other]) {
          waits[id].insert(other);
        } else {
          waits[id].insert(waits[other].begin(), waits[other].end());
        }
      }
      const bool is_work = node.kind == plan::Node::Kind::boot || view.shows_step(id);
      drawn[id] = is_work || (waits[id].size() > 1 && awaited[id]);
      if (drawn[id] && !is_work) joints.push_back(id);
    }
  }
};

std::string draw(const PlanView& view, const Notation& notation) {
  std::string text(notation.head);
  const auto add = [&](std::string_view format, const auto&... values) {
    text += fmt::vformat(format, fmt::make_format_args(values...));
  };
  const Edges edges(view);
  auto drawn = edges.joints;
  auto sections = view.steps();
  sections.insert(sections.begin(), view.boots());
  for (std::size_t number = 0; const auto& [stage, nodes] : sections) {
    const bool grouped = stage != nullptr && !nodes.empty();
    if (grouped) add(notation.open_group, ++number, notation.escape(masked_names(stage->name)));
    for (const auto node : nodes) {
      add(notation.box, node, notation.escape(masked_names(view.machine(node))),
          notation.escape(view.label(node)));
      if (view.predictions[node].runs == plan::Prediction::Runs::no) add(notation.idle, node);
      drawn.push_back(node);
    }
    if (grouped) text += notation.close_group;
  }
  for (const auto node : edges.joints) add(notation.joint, node);
  for (const auto node : drawn) {
    for (const auto other : edges.waits[node]) add(notation.edge, other, node);
  }
  return text.append(notation.tail);
}

}  // namespace

std::string plan_dot(const PlanView& view) {
  return draw(view, {.head = "digraph plan {\n  rankdir=LR\n  node [shape=box]\n",
                     .open_group = "  subgraph cluster_{} {{\n  label=\"{}\"\n",
                     .close_group = "  }\n",
                     .box = "  n{} [label=\"{}\\n{}\"]\n",
                     .idle = "  n{} [color=gray fontcolor=gray]\n",
                     .joint = "  n{} [shape=point]\n",
                     .edge = "  n{} -> n{}\n",
                     .tail = "}\n",
                     .escape = dot_text});
}

std::string plan_mermaid(const PlanView& view) {
  return draw(view, {.head = "flowchart LR\n  classDef idle color:gray,stroke:gray\n",
                     .open_group = "  subgraph stage{} [\"{}\"]\n",
                     .close_group = "  end\n",
                     .box = "  n{}[\"{}<br>{}\"]\n",
                     .idle = "  class n{} idle\n",
                     .joint = "  n{}((\" \"))\n",
                     .edge = "  n{} --> n{}\n",
                     .escape = mermaid_text});
}

}  // namespace vprov::ui
