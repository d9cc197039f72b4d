#include "ui/tests/junit.h"

#include <fmt/core.h>
#include <pugixml.hpp>

#include <sstream>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "ui/events/masking.h"
#include "ui/events/summary_text.h"

namespace vprov::ui {
namespace {

// XML has no way to write control characters, stray bytes, U+FFFE or U+FFFF.
std::string xml_text(std::string_view text) {
  return replace_all(replace_all(Style::plain().harmless(text), "\uFFFE", "\uFFFD"), "\uFFFF", "\uFFFD");
}

void set_attribute(pugi::xml_node node, const char* name, std::string_view value) {
  node.append_attribute(name) = xml_text(masked_names(value)).c_str();
}

void set_time(pugi::xml_node node, Seconds took) {
  set_attribute(node, "time", fmt::format("{:.3f}", took.count()));
}

void add_failures(pugi::xml_node test_case, const char* element, const std::vector<Failure>& failures) {
  auto summary = masked_summary({failures});
  const auto& first = summary.failures.front();
  auto node = test_case.append_child(element);
  set_attribute(node, "message",
                fmt::format("{}{}: {}", first.work, first.machine.empty() ? "" : " on " + first.machine,
                            first.causes.empty() ? "failed" : first.causes.front().what));
  node.text() = xml_text(trim(failure_text(summary, {}, Style::plain()))).c_str();
}

pugi::xml_node add_case(pugi::xml_node suite, const TestResult& result, const std::string& suite_name) {
  auto test_case = suite.append_child("testcase");
  set_attribute(test_case, "name", result.name);
  set_attribute(test_case, "classname", suite_name);
  if (!result.where.file.empty()) {
    set_attribute(test_case, "file", result.where.file);
    test_case.append_attribute("line") = result.where.line;
  }
  set_time(test_case, result.took);
  return test_case;
}

void add_test(pugi::xml_node suite, TestResult result, const std::string& suite_name) {
  using Outcome = TestResult::Outcome;
  auto test_case = add_case(suite, result, suite_name);
  for (auto& failure : result.failures) failure.stage.clear();
  if (result.outcome == Outcome::failed) add_failures(test_case, "failure", result.failures);
  if (result.outcome == Outcome::interrupted)
    set_attribute(test_case.append_child("error"), "message", "interrupted");
  if (result.outcome == Outcome::not_run)
    set_attribute(test_case.append_child("skipped"), "message", "not run");
  if (!result.output.empty())
    test_case.append_child("system-out").text() = xml_text(masked_output(result.output)).c_str();
}

}  // namespace

std::string junit_report(const TestReport& report, const std::string& suite_name) {
  pugi::xml_document document;
  auto declaration = document.append_child(pugi::node_declaration);
  declaration.append_attribute("version") = "1.0";
  declaration.append_attribute("encoding") = "UTF-8";
  auto suites = document.append_child("testsuites");
  auto suite = suites.append_child("testsuite");
  set_attribute(suite, "name", suite_name);
  for (const auto& result : report.tests) add_test(suite, result, suite_name);

  // So that a run which is cut short between two tests does not look green.
  auto around = report.failures;
  if (report.interrupted && report.count(TestResult::Outcome::interrupted) == 0)
    around.push_back({.work = "the run", .causes = {{"interrupted"}}});
  if (!around.empty()) add_failures(add_case(suite, {"(cluster)"}, suite_name), "error", around);

  const auto count = [&](const char* path) { return suite.select_nodes(path).size(); };
  for (auto node : {suites, suite}) {
    node.append_attribute("tests") = count("testcase");
    node.append_attribute("failures") = count("testcase/failure");
    node.append_attribute("errors") = count("testcase/error");
    set_time(node, report.took);
  }
  suite.append_attribute("skipped") = count("testcase/skipped");
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace vprov::ui
