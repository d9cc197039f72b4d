#pragma once

#include <map>
#include <optional>
#include <set>

#include "plan/changes/step_records.h"
#include "plan/request.h"

namespace vprov::plan {

// Who holds the places of the stages with `batch:`. A machine holds one while it runs the stage, and also
// while it is stuck there since an earlier run, because it may be out of service.
class BatchPlaces {
 public:
  BatchPlaces(const Request& request, const StepOrder& step_order, const RecordsByMachine& all_records);

  // Machines enter in the order of this, and then in definition order.
  enum class Turn { failed, stuck, usual, last };
  static Turn turn_in(const Stage& stage, const StepRecords& records);
  // The same, once the machine has answered the stage's `last:`.
  Turn turn_of(const Stage& stage, MachineIndex machine);
  void put_last(const Stage& stage, MachineIndex machine) { batches_[&stage].last.insert(machine); }

  // False if the machine has to wait for another to leave.
  bool enter(const Stage& stage, MachineIndex machine);
  void leave(const Stage& stage, MachineIndex machine);
  // After a failure, no further machine enters.
  void stop(const Stage& stage) { batches_[&stage].stopped = true; }

  // A machine enters even if all places are held by stuck ones, since it may have nothing to do. Then this
  // is one of those, and the machine may run nothing but waits.
  std::optional<MachineIndex> blocker_of(const Stage& stage, MachineIndex machine) const;

 private:
  struct Batch {
    std::size_t inside = 0;
    std::set<MachineIndex> stuck;  // Less those that are inside.
    std::map<MachineIndex, MachineIndex> blockers;
    std::set<MachineIndex> last;
    bool last_have_begun = false;
    bool stopped = false;
  };

  const Request& request_;
  const StepOrder& step_order_;
  const RecordsByMachine& all_records_;
  std::map<const Stage*, Batch> batches_;
};

}  // namespace vprov::plan
