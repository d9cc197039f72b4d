#include "ui/plan/plan_text.h"

#include <fmt/core.h>

#include <map>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "ui/table.h"

namespace vprov::ui {
namespace {

using Runs = plan::Prediction::Runs;

std::string stage_heading(const Stage& stage) {
  std::vector<std::string> options;
  if (stage.after) {
    std::vector<std::string> names;
    for (const auto& mention : *stage.after) names.push_back(mention.name);
    options.push_back("after " + (names.empty() ? "nothing" : join(names, " and ")));
  }
  if (stage.batch) options.push_back(fmt::format("batch {}", *stage.batch));
  if (stage.last) options.emplace_back("last: decides the order");
  if (stage.quorum) options.push_back(fmt::format("quorum {}", *stage.quorum));
  if (!stage.rerun) options.emplace_back("no rerun");
  if (stage.keep) options.emplace_back("kept");
  if (stage.cache) options.emplace_back("cached");
  return fmt::format("Stage {}{}", stage.name, options.empty() ? "" : fmt::format(" ({})", join(options)));
}

std::string prediction_text(const plan::Prediction& prediction, const Style& style) {
  const auto reason = style.harmless(masked(prediction.reason));
  if (prediction.runs == Runs::certainly) return style.paint(Colour::green, "will run: ") + reason;
  if (prediction.runs == Runs::possibly) return style.paint(Colour::yellow, "may run: ") + reason;
  return reason.empty() ? style.paint(Colour::dim, "nothing to do") : style.paint(Colour::yellow, reason);
}

}  // namespace

std::string plan_text(const PlanView& view, Shown shown, const Style& style) {
  std::string text;
  const auto add = [&](const std::string& heading, const PlanView::Section& section, Shown which) {
    Rows rows;
    for (const auto node : section.nodes) {
      const auto& prediction = view.predictions[node];
      if (which == Shown::what_runs && prediction.runs == Runs::no && prediction.cache.empty()) continue;
      rows.push_back({style.harmless(masked_names(view.machine(node))), style.harmless(view.label(node)),
                      prediction_text(prediction, style)});
    }
    if (!rows.empty()) {
      text += fmt::format("{}\n{}\n", style.paint(Colour::bold, style.harmless(masked_names(heading))),
                          table(rows, "  "));
    }
  };

  add("Machines", view.boots(), Shown::what_runs);
  std::map<Runs, std::size_t> counts;
  for (const auto& section : view.steps()) {
    add(section.stage == nullptr ? "Before the stages" : stage_heading(*section.stage), section, shown);
    for (const auto node : section.nodes) ++counts[view.predictions[node].runs];
  }
  if (text.empty() && shown == Shown::what_runs) return text;
  const auto maybe =
      counts[Runs::possibly] == 0 ? "" : fmt::format(", and {} more may", counts[Runs::possibly]);
  return text + fmt::format("{} will run{}.\n", counted(counts[Runs::certainly], "step"), maybe);
}

}  // namespace vprov::ui
