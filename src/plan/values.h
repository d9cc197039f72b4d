#pragma once

#include <map>
#include <set>
#include <tuple>

#include "plan/changes/step_records.h"
#include "plan/plan_inputs.h"
#include "state/outputs.h"

namespace vprov::plan {

// The value of a reference.
struct Value {
  Json json;
  std::optional<Content> large_text;  // An output of which `json` is filled only when it is asked for.
  std::string digest;
  std::vector<std::string> secrets;  // What has to be masked because of it.
};

// Resolves references from the records. Each source is read once, however many steps share it.
class Values {
 public:
  Values(const StepOrder& step_order, const RecordsByMachine& all_records, PlanInputs& inputs)
      : step_order_(step_order), all_records_(all_records), inputs_(inputs) {}

  // Throws an Error at the reference's line.
  const Value& of(std::size_t reference);
  // The same, but a large text is left out of `json`.
  const Value& unread(std::size_t reference);
  // Differs whenever a step of `stage`, waits aside, has run again.
  const std::string& last_runs(const Stage& stage);
  // Call it when a step of `stage` has succeeded.
  void forget(const Stage& stage);
  void forget_addresses();

  // For a dry run: the step will run, so what it writes is not known yet.
  void mark_unknown(StepId writer);
  bool is_known(std::size_t reference);

 private:
  using SourceKey = std::tuple<Reference::Kind, std::string, std::string, std::size_t>;
  struct Cache {
    std::map<SourceKey, Value> sources;
    std::map<std::size_t, Value> derived;
    std::string last_runs;
  };

  Value& source_of(const Reference& reference);
  Value read_addresses(const Reference& reference);
  Value read_outputs(const Reference& reference);
  OutputWriter writer_of(const Reference& reference, MachineIndex machine) const;

  const StepOrder& step_order_;
  const RecordsByMachine& all_records_;
  PlanInputs& inputs_;
  std::map<std::string, Cache> caches_;                    // By stage. Addresses have none.
  std::set<std::pair<std::string, std::string>> unknown_;  // Stage, and machine or "".
  std::map<std::size_t, bool> known_selections_;
};

// What `machine` wrote: parsed if the file is *.json, and text otherwise.
Json parse_output(const Reference& reference, const std::string& machine, const std::string& bytes);

}  // namespace vprov::plan
