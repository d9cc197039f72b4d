#pragma once

#include "plan/judge.h"
#include "run/masker.h"
#include "run/situation.h"

namespace vprov::run {

// One step on its way through a worker, or the equal steps of a crew.
class StepJob {
 public:
  struct Part {
    plan::NodeId node;
    plan::StepId at;
    plan::Logbook logbook;
    std::vector<Record> survivors;  // What a crash may have left running.
    std::string earlier_attempt;
    Fingerprint fingerprint;
    Outcome outcome;
  };

  // On the thread that decides: fills in the values, and marks the steps as pending.
  StepJob(const std::vector<plan::NodeId>& nodes, const plan::Graph& graph, Situation& situation,
          plan::Judge& judge);

  // On a worker: saves that, runs, and saves the result.
  void run(Cluster& cluster, Masker& masker);
  bool reads_outputs() const { return !action_.reads.empty(); }

  std::vector<Part>& parts() { return parts_; }

 private:
  void record(Part& part, const Outcome& outcome, const Store& store) const;

  const plan::Outline& outline_;
  std::vector<Part> parts_;
  Action action_;
  Assignment assignment_;
  std::vector<Problem> obstacles_;
};

Files stored_outputs(const Record& record, const Store& store);
plan::Achievement store_achievement(const Action& action, const Files& outputs, const Store& store);

}  // namespace vprov::run
