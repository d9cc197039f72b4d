#pragma once

#include <set>
#include <vector>

#include "plan/order/step_order.h"
#include "state/history.h"

namespace vprov::plan {

// A run of a step that is about to begin.
struct StepStart {
  Fingerprint fingerprint;
  std::string attempt;
  std::string log;
  std::uint64_t sequence = 0;  // See StageRecord.
  bool rest_runs_too = false;  // The steps behind it in its stage are meant to run, changed or not.
};

// What a step leaves behind when it succeeds.
struct StepOutputs {
  Fingerprint fingerprint;
  std::map<std::string, BlobId> files;
  std::set<std::string> untouched;  // The files that it found in $VPROV_OUT, and left as they were.
  std::vector<std::string> reads;
  bool sensitive = false;
};

// One machine's history, lined up with today's steps.
class StepRecords {
 public:
  StepRecords(const StepOrder& step_order, MachineIndex machine, History history);

  // A step that has never begun has the status `none`.
  const StepRecord& record(std::size_t position) const { return records_[position]; }
  // Records that match no step of today's file.
  const std::vector<StepRecord>& orphans() const { return orphans_; }
  bool empty() const { return !provisioned_ && !has_records_ && stages_.empty(); }
  bool is_provisioned() const { return provisioned_; }
  bool is_closed(std::size_t position) const { return records_[position].closed; }
  // Whether others may count on it: it is done, or it is not meant to run.
  bool is_finished(std::size_t position) const;
  // Null until the machine has started it.
  const StageRecord* stage(const std::string& name) const;
  // Whether a step in the stage, or one that follows it, has failed or was interrupted.
  bool has_failed_in(const Stage& stage) const;
  // The same, or the stage was cut short between two steps.
  bool is_stuck_in(const Stage& stage) const;
  // Whether running it now may change the machine. Repeating a wait or an `always` step does not.
  bool would_change_machine(std::size_t position, const Fingerprint& fingerprint) const;

  // Marks the step as pending, and the steps that have to follow it as stale.
  void begin(std::size_t position, StepStart start);
  void succeed(std::size_t position, StepOutputs outputs);
  void fail(std::size_t position);
  // Once other steps have run, a step that comes back to the file has to run again.
  void outdate_orphans();
  void set_on_destroy(const std::string& stage, BlobId hooks);
  void set_fingerprint(std::size_t position, Fingerprint fingerprint);
  // Notes the end of the first provisioning, if nothing is left of it.
  void update_provisioned();

  History history() const;
  // What has changed since the last call.
  struct Update {
    History history;
    bool whole = false;  // Otherwise it is for History::amend.
  };
  std::optional<Update> take_update();

 private:
  const std::vector<OrderedStep>& steps() const { return step_order_->steps(machine_); }
  StepRecord& change(std::size_t position);
  void describe(std::size_t position);
  void set_closed(const Stage& stage, bool closed);
  void close_added_steps(const Stage& stage);
  void review(const Stage& stage);

  const StepOrder* step_order_;
  MachineIndex machine_;
  bool provisioned_;
  bool has_records_;
  std::vector<StepRecord> records_;  // By position.
  std::vector<StepRecord> orphans_;
  std::map<std::string, StageRecord> stages_;

  bool all_changed_ = true;
  std::set<std::size_t> changed_records_;
  std::set<std::string> changed_stages_;
};

using RecordsByMachine = std::vector<StepRecords>;

// Takes the histories of the file's machines out of `histories`. The others stay, with today's stage names.
RecordsByMachine match_histories(const StepOrder& step_order, Histories& histories);

}  // namespace vprov::plan
