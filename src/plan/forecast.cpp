#include "plan/forecast.h"

#include "plan/schedule.h"

namespace vprov::plan {

// Rehearses the run twice, with the scheduler that the real run uses. If every value that is not known yet
// changes, all that can run does; if none does, only what must.
std::vector<Prospect> forecast(const Request& request, const Outline& outline, const Graph& graph,
                               const Ledger& ledger, World& world) {
  std::vector<Prospect> prospects(graph.nodes.size());
  std::vector<StepId> writers;
  for (const auto unknowns : {Unknowns::changed, Unknowns::unchanged}) {
    auto rehearsal = ledger;
    Values values(outline, rehearsal, world);
    for (const auto writer : writers) values.doubt(writer);
    Judge judge(request, outline, graph, rehearsal, values, world, unknowns);
    Schedule schedule(graph, outline, judge, 1);

    while (auto job = schedule.take()) {
      const auto& node = graph.nodes[job->node];
      const bool first_round = unknowns == Unknowns::changed;
      prospects[job->node] = {first_round ? Prospect::Runs::possibly : Prospect::Runs::certainly,
                              std::move(job->reason)};
      if (node.kind == Node::Kind::step) {
        auto& logbook = rehearsal[node.at.machine];
        const auto before = logbook.record(node.at.position);
        auto fingerprint = judge.fingerprint(node.at);
        for (auto& [part, digest] : fingerprint) {
          const bool assumed_same =
              !first_round && digest == unknown_part && before.fingerprint.contains(part);
          if (assumed_same) digest = before.fingerprint.at(part);
        }
        logbook.begin(node.at.position, fingerprint, "rehearsal", {});
        logbook.succeed(node.at.position, {.outputs = before.outputs});
        if (node.stage != nullptr) values.forget(*node.stage);
        values.doubt(node.at);
        if (first_round) writers.push_back(node.at);
      }
      schedule.release(node.at.machine);
      schedule.succeeded(job->node);
    }
  }
  return prospects;
}

}  // namespace vprov::plan
