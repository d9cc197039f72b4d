#include "ops/inspect/plan.h"

#include <fmt/core.h>

#include "base/output.h"
#include "cli/commands.h"
#include "cli/invocation.h"
#include "ops/cache/predict.h"
#include "ui/plan/plan_text.h"

namespace vprov::cli {
namespace {

int run_plan(Invocation& invocation) {
  const std::map<std::string, std::function<std::string(const ui::PlanView&)>> formats{
      {"text",
       [&](const auto& view) {
         return ui::plan_text(view, ui::Shown::everything, invocation.console.style());
       }},
      {"json", ui::plan_json},
      {"dot", ui::plan_dot},
      {"mermaid", ui::plan_mermaid}};
  const auto format = invocation.arguments.value("format").value_or("text");
  if (!formats.contains(format)) {
    throw Error(fmt::format("there is no format '{}'", format), "Choose text, json, dot or mermaid.");
  }

  const auto plan = ops::plan_sync(invocation.session, invocation.arguments.words);
  print_verbatim(
      stdout, formats.at(format)({plan->step_order, plan->graph, ops::predict(invocation.session, *plan)}));
  return 0;
}

}  // namespace

Command plan_command() {
  return {.name = "plan",
          .summary = "Show the stages and steps, and what sync would run and why",
          .example = "vprov plan --format dot | dot -Tsvg >plan.svg",
          .words = "[machines]",
          .options = {{"--format", "text, json, dot or mermaid", "FORMAT"},
                      {"--provider", "Plan new machines for this provider", "NAME"}},
          .run = in_session(run_plan, Events::on_stderr)};
}

}  // namespace vprov::cli
