#include <fmt/core.h>
#include <gmock/gmock.h>

#include "plan/changes/record_matching.h"
#include "plan/fixture.h"
#include "plan/schedule.h"
#include "plan/select_targets.h"

namespace vprov::plan {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// One machine, whose history each `sync` carries on. In a file, `sh "x"` is a step that writes the output
// "x".
class WithHistory : public testing::Test {
 protected:
  static Project project_of(const std::string& body) {
    return evaluate(
        "define_singleton_method(:sh) { |text, **more| config.vm.provision 'shell', inline: text, **more "
        "}\n" +
        body);
  }

  // Each step that runs, with its reason. The one whose script is `failing` fails.
  std::vector<std::string> run(Mode mode, const std::string& body, const std::string& failing = {}) {
    const auto project = project_of(body);
    const Request request{
        .mode = mode, .targets = {"default"}, .created = {"default"}, .running = {"default"}};
    const StepOrder step_order(project, request.targets);
    Histories histories{{"default", history_}};
    auto all_records = match_histories(step_order, histories);
    auto& records = all_records.front();
    const auto graph = select_targets(request, step_order, all_records);
    InlineInputs inputs;
    Values values(step_order, all_records, inputs);
    DirtyCheck dirty_check(request, step_order, graph, all_records, values, inputs);
    Schedule schedule(graph, dirty_check, 1);

    std::vector<std::string> runs;
    store(records);
    while (const auto job = schedule.take()) {
      const auto& node = graph.nodes[job->front()];
      const auto script = inputs.script_digest(*step_order.at(node.at).step);
      runs.push_back(fmt::format("{}: {}", script, schedule.reason_for(job->front())));
      const auto fingerprint = dirty_check.fingerprint(node.at);
      records.outdate_orphans();
      records.begin(node.at.position, {fingerprint, "attempt"});
      store(records);
      script == failing ? records.fail(node.at.position)
                        : records.succeed(node.at.position, {fingerprint, {{"x", script}}});
      store(records);
      if (node.stage != nullptr) values.forget(*node.stage);
      schedule.release(0);
      script == failing ? schedule.failed(job->front()) : schedule.succeeded(job->front());
    }
    return runs;
  }

  std::vector<std::string> sync(const std::string& body, const std::string& failing = {}) {
    return run(Mode::sync, body, failing);
  }

  Matches match(const std::string& body) const {
    const auto project = project_of(body);
    auto history = history_;
    return match_records(StepOrder(project, {}), 0, history);
  }

 private:
  // By its changes alone, which must add up to the whole.
  void store(StepRecords& records) {
    if (const auto update = records.take_update()) {
      update->whole ? void(history_ = update->history) : history_.amend(update->history);
    }
    EXPECT_EQ(Json(history_), Json(records.history()));
  }

  History history_;
};

constexpr auto none = std::nullopt;

TEST_F(WithHistory, MatchesByContentWhereverAStepHasMoved) {
  sync("sh 'a'; sh 'b'; sh 'a'");
  EXPECT_THAT(match("sh 'b'; sh 'a'; config.stage(:s) { sh 'a' }; sh 'a'"), ElementsAre(1, 0, none, 2));
}

TEST_F(WithHistory, MatchesAnEditByItsPlaceAndANamedStepByItsName) {
  sync("sh 'a'; sh 'b'; sh 'c', name: 'n'; sh 'd'");
  EXPECT_THAT(match("sh 'new'; sh 'a'; sh 'B'; sh 'C', name: 'n'; sh 'd', name: 'm'"),
              ElementsAre(none, 0, 1, 2, none));
}

TEST_F(WithHistory, MatchesAnEditInAStageThatHasMoved) {
  sync("config.stage(:s) { sh 'a' }; config.stage(:t) { sh 'b' }");
  EXPECT_THAT(match("config.stage(:t) { sh 'b' }; config.stage(:s) { sh 'A' }"), ElementsAre(1, 0));
}

TEST_F(WithHistory, MatchesAReaderOfARenamedStage) {
  sync("config.stage(:s) { sh 'a' }; config.after(:s) { sh 'b', env: { X: config.output(:s, 'x') } }");
  EXPECT_THAT(
      match("config.stage(:t) { sh 'A' }; config.after(:t) { sh 'b', env: { X: config.output(:t, 'x') } }"),
      ElementsAre(none, 1));
}

TEST_F(WithHistory, SaysWhyEachStepRuns) {
  const auto file = [](const char* writer, const char* added = "") {
    return fmt::format(
        "config.stage(:s) {{ sh 'a'; sh '{}'; {} }}; config.stage(:t) {{ sh 'c', env: {{ X: "
        "config.output(:s, 'x') }} }}",
        writer, added);
  };
  EXPECT_THAT(sync(file("b"), "b"), ElementsAre("a: has not run yet", "b: has not run yet"));
  EXPECT_THAT(sync(file("b")), ElementsAre("b: failed last time", "c: has not run yet"));
  EXPECT_THAT(sync(file("b")), IsEmpty());
  EXPECT_THAT(run(Mode::up, file("B")), IsEmpty());
  EXPECT_THAT(sync(file("B")), ElementsAre("B: script changed", "c: X changed"));
  EXPECT_THAT(sync(file("B", "sh 'd'")), ElementsAre("d: new step", "c: X changed"));
}

TEST_F(WithHistory, RepeatsWhatFollowsAChangeEvenAfterAFailureBetween) {
  sync("sh 'a'; sh 'b'; sh 'c'");
  EXPECT_THAT(sync("sh 'A'; sh 'b'; sh 'c'", "b"),
              ElementsAre("A: script changed", "b: follows a changed step"));
  EXPECT_THAT(sync("sh 'A'; sh 'b'; sh 'c'"),
              ElementsAre("b: failed last time", "c: follows a changed step"));
}

TEST_F(WithHistory, ClosesAStageOnlyOnceAllOfItHasSucceeded) {
  const auto* file = "config.stage(:s, rerun: false) { sh 'a'; sh 'b' }";
  sync(file, "b");
  EXPECT_THAT(run(Mode::provision, file), ElementsAre("a: asked for", "b: asked for"));
  EXPECT_THAT(run(Mode::provision, file), IsEmpty());
  EXPECT_THAT(sync("config.stage(:s, rerun: false) { sh 'A'; sh 'b'; sh 'c' }"), IsEmpty());
}

}  // namespace
}  // namespace vprov::plan
