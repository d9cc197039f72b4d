#include "ops/inspect/doctor.h"

#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/invocation.h"

namespace vprov::cli {
namespace {

std::string section_text(const std::string& title, const std::vector<Diagnostic>& diagnostics,
                         const ui::Style& style) {
  auto text = style.paint(ui::Colour::bold, title) + "\n";
  for (const auto& [subject, finding, remedy] : diagnostics) {
    const auto mark =
        remedy.empty() ? style.paint(ui::Colour::green, "ok     ") : style.paint(ui::Colour::red, "problem");
    text += fmt::format("  {}  {:11}  {}\n", mark, subject, style.harmless(finding));
    if (!remedy.empty()) text += fmt::format("{:24}{}\n", "", style.harmless(remedy));
  }
  return text + "\n";
}

int run_doctor(const Arguments& arguments) {
  Invocation invocation(arguments);
  const auto report = ops::doctor(invocation.session);
  for (const auto& [title, diagnostics] : report.sections)
    invocation.console.say(section_text(title, diagnostics, invocation.console.style()));
  invocation.console.say(report.usable
                             ? fmt::format("Ready to run machines on {}.\n", join(report.ready, " and "))
                             : "Not ready. Fix the problems above.\n");
  if (const auto& advice = report.advice)
    invocation.console.say(fmt::format("Or: {}. {}\n", advice->what, advice->hint));
  return report.usable ? 0 : 1;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check that this host can run the machines, and say how to fix it",
          .example = "vprov doctor --provider libvirt",
          .options = {{"--provider", "Check for this provider", "NAME"}},
          .run = run_doctor};
}

}  // namespace vprov::cli
