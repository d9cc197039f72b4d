#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>

#include "plan/batch_places.h"
#include "plan/changes/dirty_check.h"

namespace vprov::plan {

// One node, or the steps of one shared job.
using Job = std::vector<NodeId>;

// Answers "what is ready?". It starts nothing itself.
//
// A node is *settled* once it has run or has been found to have nothing to do; that lets the nodes behind it
// be checked. One that must run first *demands* all that it depends on, which repeats the finished waits
// there. It starts when those nodes are *confirmed*.
class Schedule {
 public:
  Schedule(const Graph& graph, DirtyCheck& dirty_check, std::size_t jobs);

  // Why a node that has been taken runs.
  std::string reason_for(NodeId node) const {
    return states_[node].reason.value_or("a step that depends on it runs");
  }

  // A job whose waits are over, whose machine is free, and for which there is a slot.
  std::optional<Job> take();
  void succeeded(NodeId node);
  void failed(NodeId node);
  // The answer to a question is yes. Call it before succeeded().
  void put_last(NodeId question) {
    batch_places_.put_last(*graph_.nodes[question].stage, graph_.nodes[question].at.machine);
  }

  // take() occupies a job's machine. A hook occupies the machines that it needs.
  bool is_busy(MachineIndex machine) const { return busy_[machine]; }
  void occupy(MachineIndex machine) { busy_[machine] = true; }
  void release(MachineIndex machine) { busy_[machine] = false; }

  bool is_over(NodeId node) const { return !graph_.nodes[node].included || states_[node].settled; }
  // The steps that were never checked, or never got to run.
  std::size_t blocked_steps() const;
  // The steps that had to run but may not, each with the stuck machine that holds its place in the batch.
  const std::map<NodeId, MachineIndex>& held_back() const { return held_back_; }
  // The job that this node had to wait for last, if any.
  std::optional<NodeId> held_by(NodeId node) const { return states_[node].held_by; }

 private:
  struct State {
    std::vector<NodeId> waiters;
    std::vector<NodeId> followers;
    // Both go below zero behind a quorum.
    std::ptrdiff_t unsettled = 0;
    std::ptrdiff_t unconfirmed = 0;
    std::optional<std::string> reason;
    std::optional<NodeId> held_by;
    bool settled = false;
    bool demanded = false;
    bool queued = false;
    bool failed = false;
    bool holds_slot = false;
  };

  // The machines that wait for a place in one stage's batch.
  struct Line {
    std::set<std::pair<BatchPlaces::Turn, NodeId>> entries;
    std::size_t unanswered = 0;  // Under `last:`, none enters until all have answered.
  };

  enum class Move { check, demand, advance };

  std::vector<NodeId> ready_job(NodeId node) const;
  void propagate();
  void check(NodeId node);
  void demand(NodeId node);
  void advance(NodeId node);
  bool hold_back(NodeId node);
  void settle(NodeId node);
  void confirm(NodeId node);
  void admit(const Stage& stage);
  void end_job(NodeId node);
  bool takes_slot(NodeId node) const;

  const Graph& graph_;
  const StepOrder& step_order_;
  DirtyCheck& dirty_check_;
  std::size_t free_slots_;
  std::vector<State> states_;
  std::vector<bool> busy_;
  BatchPlaces batch_places_;
  std::map<const Stage*, Line> lines_;
  std::map<NodeId, MachineIndex> held_back_;
  std::deque<std::pair<Move, NodeId>> moves_;  // A list and not recursion, since chains can be very long.
  std::set<NodeId> ready_;
  std::set<NodeId> ready_without_slot_;  // The waits among them.
  std::optional<NodeId> last_job_;
};

}  // namespace vprov::plan
