#include "ops/test/test.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/workers.h"
#include "ops/destroy.h"
#include "ops/inspect/validate.h"
#include "ops/net.h"
#include "ops/test/artifacts.h"
#include "ops/test/isolation.h"
#include "ops/test/test_steps.h"
#include "ops/up.h"

namespace vprov::ops {
namespace {

using Outcome = TestResult::Outcome;

// Copies, since a new box has the file evaluated again.
std::vector<Test> select_tests(Session& session, const std::vector<std::string>& words) {
  auto tests = session.project().tests;
  std::vector<std::string> known(tests.size());
  std::ranges::transform(tests, known.begin(), &Test::name);
  const auto hint =
      known.empty() ? "Add one with: config.test :NAME do ... end" : "The tests are: " + join(known);
  std::set<std::string> chosen;
  for (const auto& word : words) {
    const auto found = std::ranges::count(known, word) > 0 ? std::vector{word}
                       : is_pattern(word)                  ? names_matching(session, word, known)
                                                           : std::vector<std::string>{};
    if (found.empty()) throw Error(fmt::format("there is no test '{}'", word), suggest(word, known, hint));
    chosen.insert(found.begin(), found.end());
  }
  if (!words.empty()) std::erase_if(tests, [&](const Test& test) { return !chosen.contains(test.name); });
  if (tests.empty()) throw Error("the Vagrantfile has no tests", hint);
  return tests;
}

class TestRun {
 public:
  TestRun(Session& session, const TestOptions& options, std::vector<Test> tests)
      : session_(session),
        options_(options),
        tests_(std::move(tests)),
        stop_(session.cluster().services().stop),
        isolation_(session, options.run) {
    for (const auto& test : tests_) report_.tests.push_back({test.name, test.where});
  }

  TestReport run() {
    const auto start = std::chrono::steady_clock::now();
    const bool synced = attempt("bringing the cluster up", [&] { sync_cluster(); });
    if (options_.artifacts) attempt("keeping the artifacts", [&] { keep_provisioning_logs(); });
    const bool isolated = synced && options_.isolates;
    bool ready = isolated ? attempt("saving the cluster", [&] { isolation_.save(); }) : synced;

    for (std::size_t index = 0; ready && index < tests_.size() && !stop_.stop_requested(); ++index) {
      ready = (!isolated || attempt("restoring the cluster", [&] { isolation_.begin_test(); })) &&
              run_test(tests_[index], report_.tests[index]);
    }

    report_.interrupted = stop_.stop_requested();
    session_.cluster().ignore_stop();
    // Isolated tests have kept their own.
    if (options_.artifacts && !(isolated && ready))
      copy_journals(session_.cluster(), *options_.artifacts / "journals");
    if (isolated && !options_.destroys) attempt("restoring the cluster", [&] { isolation_.end(); });
    if (options_.destroys) destroy_cluster();
    point_to_kept_logs(report_.failures);
    for (auto& result : report_.tests) point_to_kept_logs(result.failures);
    report_.took = std::chrono::steady_clock::now() - start;
    return std::move(report_);
  }

 private:
  // How `work` has failed, if not through Ctrl-C.
  std::vector<Failure> failures_of(const std::string& what, const std::function<void()>& work) {
    try {
      auto problems = problems_of(work);
      if (problems.empty() || session_.cluster().services().stop.stop_requested()) return {};
      return {{.work = what, .causes = std::move(problems)}};
    } catch (const StepsFailed& failed) {
      return failed.summary.failures;
    }
  }

  bool attempt(const std::string& what, const std::function<void()>& work) {
    const auto failures = failures_of(what, work);
    report_.failures.insert(report_.failures.end(), failures.begin(), failures.end());
    return failures.empty() && !session_.cluster().services().stop.stop_requested();
  }

  void sync_cluster() {
    const auto result = sync(session_, options_.run, false);
    require_success(result);
    options_.on_synced(result.summary.value());
  }

  // False if the cluster is not fit for another test.
  bool run_test(const Test& test, TestResult& result) {
    session_.cluster().task().say(fmt::format("Running the test '{}'.", test.name));
    const auto logs = session_.store().folder() / log_folder_of(test);
    TestRecord record;
    if (!attempt("starting the test", [&] { record.faults = network_faults(session_); })) return false;
    const auto start = std::chrono::steady_clock::now();
    result.failures = failures_of("the run", [&] {
      fs::remove_all(logs);
      run_test_steps(session_, test, options_.run.jobs, record);
    });
    result.took = std::chrono::steady_clock::now() - start;
    result.outcome = !result.failures.empty() ? Outcome::failed
                     : stop_.stop_requested() ? Outcome::interrupted
                                              : Outcome::passed;
    options_.on_result(result);

    // Ctrl-C stops the tests, and not what clears up after them.
    if (stop_.stop_requested()) session_.cluster().ignore_stop();
    const bool ended = attempt("ending the test", [&] { end_test(session_, record); });
    attempt("keeping the artifacts", [&] {
      result.output = end_of_logs(logs);
      if (!options_.artifacts) return;
      const auto folder = *options_.artifacts / "tests" / logs.filename();
      copies_.merge(copy_logs(logs, folder));
      if (options_.isolates) copy_journals(session_.cluster(), folder / "journals");
    });
    return ended;
  }

  void keep_provisioning_logs() {
    for (const auto* machine : session_.registry().all()) {
      const auto folder = Store::log_folder(machine->name());
      copies_.merge(copy_logs(session_.store().folder() / folder,
                              *options_.artifacts / "provisioning" / folder.filename()));
    }
  }

  // A cluster that is meant to go must not stay for the sake of an `on_destroy` step.
  void destroy_cluster() {
    attempt("destroying the cluster", [&] {
      try {
        destroy(session_, {.asks = false});
      } catch (const StepsFailed& failed) {
        if (failed.consequence) destroy(session_, {.asks = false, .hooks = false});
        throw;
      }
    });
  }

  void point_to_kept_logs(std::vector<Failure>& failures) const {
    for (auto& failure : failures) {
      const auto copy = copies_.find(failure.log_file);
      if (copy != copies_.end()) failure.log_file = copy->second;
      if (!fs::exists(failure.log_file)) failure.log_file.clear();
    }
  }

  Session& session_;
  const TestOptions& options_;
  std::vector<Test> tests_;
  std::stop_token stop_;  // Ctrl-C, even once the cluster ignores it.
  Isolation isolation_;
  std::map<fs::path, fs::path> copies_;  // Of the logs that are among the artifacts.
  TestReport report_;
};

}  // namespace

TestReport test(Session& session, const TestOptions& options) {
  validate(session);
  auto tests = select_tests(session, options.names);
  session.lock();
  if (session.store().project_lock().is_borrowed()) {
    throw Error("a test cannot run the tests of its own project",
                "Move the steps that they share into a script.");
  }
  std::error_code failure;
  if (options.artifacts) fs::create_directories(*options.artifacts, failure);
  if (failure) {
    throw Error(fmt::format("cannot make the folder {}: {}", options.artifacts->string(), failure.message()),
                "Give --artifacts another folder.");
  }
  session.listen_for_interrupts();
  return TestRun(session, options, std::move(tests)).run();
}

}  // namespace vprov::ops
