#include "sdk/diagnostics.h"

#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "sdk/host_distribution.h"

namespace vprov {

Diagnostic failed_diagnostic(const std::string& subject, const Problem& problem) {
  return {subject, Problem{problem.what, problem.where}.str(),
          problem.hint.empty() ? "Fix that, and run `vprov doctor` again." : problem.hint};
}

Diagnostic run_check(const std::string& subject, const std::function<std::string()>& look) {
  try {
    return {subject, look()};
  } catch (const Error& error) {
    return failed_diagnostic(subject, error.problems().front());
  }
}

bool is_sound(const std::vector<Diagnostic>& diagnostics) {
  return std::ranges::all_of(diagnostics, [](const Diagnostic& one) { return one.remedy.empty(); });
}

std::string locate_program(const std::string& name) {
  for (const auto& folder : split(environment("PATH").value_or("/usr/bin") + ":/usr/sbin", ':')) {
    if (const auto file = fs::path(folder) / name; ::access(file.c_str(), X_OK) == 0) return file;
  }
  return {};
}

std::string install_hint(const std::vector<std::string>& packages) {
  return Distribution::of_host().install_hint(packages);
}

Diagnostic check_program(const std::string& name, const std::string& package) {
  if (auto file = locate_program(name); !file.empty()) return {name, std::move(file)};
  return {name, "not installed", install_hint({package})};
}

}  // namespace vprov
