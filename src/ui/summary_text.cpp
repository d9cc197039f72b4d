#include "ui/summary_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "ui/table.h"

namespace vprov::ui {
namespace {

// The links that took longest, in the order that they ran.
std::vector<Span> main_links(std::vector<Span> chain) {
  constexpr std::size_t most = 5;
  std::ranges::stable_sort(chain, std::greater<>(), [](const Span& span) { return span.end - span.start; });
  chain.resize(std::min(chain.size(), most));
  std::ranges::sort(chain, {}, &Span::start);
  return chain;
}

std::string failure_entry(const Failure& failure, const Style& style) {
  const auto machine = failure.machine.empty() ? "" : fmt::format(" on '{}'", failure.machine);
  const auto stage = failure.stage.empty() ? "" : fmt::format(" in the stage '{}'", failure.stage);
  auto text = style.paint(Colour::red, "Failed: ") +
              style.harmless(fmt::format("{}{}{}\n", failure.work, machine, stage));
  for (auto cause : failure.causes) {
    if (cause.where.file.empty()) cause.where = failure.where;
    for (const auto& line : split(cause.str(), '\n')) text += "  " + style.harmless(line) + '\n';
  }
  for (const auto& line : failure.last_lines)
    text += style.paint(Colour::dim, "  | ") + style.harmless(line) + '\n';
  if (!failure.log_file.empty()) text += fmt::format("  Log: {}\n", failure.log_file);
  return text;
}

}  // namespace

std::string summary_text(const Summary& summary, const Style& style) {
  if (summary.longest_chain.empty()) return "Nothing to do.\n";
  auto text = fmt::format("\n{} {} in {}.\n", style.paint(Colour::green, "Done:"),
                          counted(summary.steps_run, "step"), format_duration(summary.took));
  if (summary.stages.empty()) return text;

  Rows stages;
  for (const auto& stage : summary.stages)
    stages.push_back({stage.stage, format_duration(stage.end - stage.start)});
  Rows chain;
  for (const auto& link : main_links(summary.longest_chain)) {
    chain.push_back({link.machine, link.stage, link.work, format_duration(link.end - link.start)});
  }
  return text + style.harmless(table(stages, "  ") + "What decided the total:\n" + table(chain, "  "));
}

std::string failure_text(const Summary& summary, const std::string& resume, const Style& style) {
  std::string text;
  for (const auto& failure : summary.failures) text += '\n' + failure_entry(failure, style);
  text += summary.interrupted ? "\nInterrupted.\n" : "\n";
  if (summary.steps_blocked > 0)
    text += fmt::format("Not reached: {}.\n", counted(summary.steps_blocked, "step"));
  if (!resume.empty()) text += fmt::format("To resume, run: {}\n", style.paint(Colour::bold, resume));
  return text;
}

}  // namespace vprov::ui
