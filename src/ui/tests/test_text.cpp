#include "ui/tests/test_text.h"

#include <fmt/core.h>

#include <array>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "ui/events/event_json.h"
#include "ui/events/masking.h"
#include "ui/table.h"

namespace vprov::ui {
namespace {

using Outcome = TestResult::Outcome;

std::string outcome_word(Outcome outcome) {
  static constexpr std::array words{"passed", "failed", "interrupted", "not run"};
  return words.at(static_cast<std::size_t>(outcome));
}

std::string painted_outcome(Outcome outcome, const Style& style) {
  static constexpr std::array colours{Colour::green, Colour::red, Colour::yellow, Colour::dim};
  return style.paint(colours.at(static_cast<std::size_t>(outcome)), outcome_word(outcome));
}

std::string shown_name(const TestResult& result) {
  return Style::plain().harmless(masked_names(result.name));
}

}  // namespace

std::string test_result_text(const TestResult& result, const Style& style) {
  return fmt::format("Test '{}' {} after {}.\n", shown_name(result), painted_outcome(result.outcome, style),
                     format_duration(result.took));
}

Json test_result_json(const TestResult& result) {
  return {{"event", "test"},
          {"name", result.name},
          {"outcome", outcome_word(result.outcome)},
          {"seconds", result.took.count()},
          {"failures", summary_json(masked_summary({result.failures}), {}).at("failures")}};
}

std::string test_report_text(const TestReport& report, const Style& style) {
  Rows rows;
  for (const auto& result : report.tests) {
    rows.push_back({shown_name(result),
                    result.outcome == Outcome::not_run ? "" : format_duration(result.took),
                    painted_outcome(result.outcome, style)});
  }
  std::vector<std::string> totals;
  for (const auto outcome : {Outcome::passed, Outcome::failed, Outcome::interrupted, Outcome::not_run}) {
    if (const auto count = report.count(outcome))
      totals.push_back(fmt::format("{} {}", count, outcome_word(outcome)));
  }
  return fmt::format("\n{} in {}: {}.\n{}", counted(report.tests.size(), "test"),
                     format_duration(report.took), join(totals), table(rows, "  "));
}

Summary test_summary(const TestReport& report) {
  Summary summary{.interrupted = report.interrupted, .took = report.took};
  for (const auto& result : report.tests) {
    for (auto failure : result.failures) {
      failure.work += fmt::format(" of the test '{}'", result.name);
      failure.stage.clear();
      summary.failures.push_back(std::move(failure));
    }
  }
  summary.failures.insert(summary.failures.end(), report.failures.begin(), report.failures.end());
  return masked_summary(std::move(summary));
}

}  // namespace vprov::ui
