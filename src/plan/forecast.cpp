#include "plan/forecast.h"

#include <algorithm>

#include "plan/schedule.h"

namespace vprov::plan {
namespace {

// Records a step as if it had run and written what it wrote before.
void rehearse(StepId step, Logbook& logbook, Fingerprint fingerprint, Unknowns unknowns) {
  const auto before = logbook.record(step.position);
  for (const auto& [part, old] : before.fingerprint) {
    const bool unknown = fingerprint.contains(part) && fingerprint.at(part) == unknown_part;
    if (unknown && unknowns == Unknowns::unchanged) fingerprint[part] = old;
  }
  logbook.begin(step.position, fingerprint, "rehearsal", {});
  logbook.succeed(step.position, {.outputs = before.outputs});
}

}  // namespace

// Rehearses the run twice, with the scheduler that the real run uses. If every value that is not known yet
// changes, all that can run does; if none does, only what must.
std::vector<Prospect> forecast(const Request& request, const Outline& outline, const Graph& graph,
                               const Ledger& ledger, World& world) {
  std::vector<Prospect> prospects(graph.nodes.size());
  std::vector<StepId> writers;
  const bool nothing_has_run =
      std::ranges::all_of(ledger, [](const Logbook& logbook) { return logbook.history().empty(); });
  for (const auto unknowns : {Unknowns::changed, Unknowns::unchanged}) {
    if (nothing_has_run && unknowns == Unknowns::changed) continue;  // Then no value decides anything.
    const auto runs = unknowns == Unknowns::changed ? Prospect::Runs::possibly : Prospect::Runs::certainly;
    auto rehearsal = ledger;
    Values values(outline, rehearsal, world);
    for (const auto writer : writers) values.doubt(writer);
    Judge judge(request, outline, graph, rehearsal, values, world, unknowns);
    Schedule schedule(graph, outline, judge, 1);

    while (const auto job = schedule.take()) {
      for (const auto id : *job) {
        const auto& node = graph.nodes[id];
        if (node.kind != Node::Kind::finale) prospects[id] = {runs, schedule.reason_for(id)};
        if (node.kind == Node::Kind::step) {
          rehearse(node.at, rehearsal[node.at.machine], judge.fingerprint(node.at), unknowns);
          if (node.stage != nullptr) values.forget(*node.stage);
          values.doubt(writers.emplace_back(node.at));
        }
        schedule.release(node.at.machine);
        schedule.succeeded(id);
      }
    }
  }
  return prospects;
}

}  // namespace vprov::plan
