#include "base/error.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <system_error>

namespace vprov {
namespace {

// More than anyone reads, and it keeps the search for repeats short.
constexpr std::size_t most_findings = 200;

void add_once(std::vector<Problem>& list, Problem problem) {
  if (list.size() < most_findings && std::ranges::find(list, problem) == list.end()) {
    list.push_back(std::move(problem));
  }
}

std::string describe(const std::vector<Problem>& problems) {
  std::string text;
  for (const auto& problem : problems) text += (text.empty() ? "" : "\n") + problem.str();
  return text;
}

}  // namespace

Location Location::parse(std::string_view text) {
  const auto colon = text.rfind(':');
  int line = 0;
  if (colon != std::string_view::npos) std::from_chars(&text[colon] + 1, text.data() + text.size(), line);
  return {std::string(line == 0 ? text : text.substr(0, colon)), line};
}

std::string Location::str() const {
  return line == 0 ? file : file + ":" + std::to_string(line);
}

std::string Problem::str() const {
  return (where.file.empty() ? "" : where.str() + ": ") + what + (hint.empty() ? "" : "\n  " + hint);
}

Error::Error(std::string what, std::string hint) : Error(Location{}, std::move(what), std::move(hint)) {}

Error::Error(Location where, std::string what, std::string hint)
    : Error(std::vector<Problem>{{std::move(what), std::move(where), std::move(hint)}}) {}

Error::Error(std::vector<Problem> problems)
    : std::runtime_error(describe(problems)), problems_(std::move(problems)) {}

void throw_errno(const std::string& action) {
  throw Error(action + ": " + std::generic_category().message(errno));
}

void Findings::error(Problem problem) {
  add_once(errors_, std::move(problem));
}

void Findings::error(const Error& error) {
  for (const auto& problem : error.problems()) add_once(errors_, problem);
}

void Findings::notice(Problem problem) {
  add_once(notices_, std::move(problem));
}

void Findings::throw_errors() const {
  if (!errors_.empty()) throw Error(errors_);
}

}  // namespace vprov
