#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/json.h"

namespace vprov {

// The digest of bytes that Store::put_blob has stored.
using BlobId = std::string;

// All that decides what a step does, as a digest per part: "script", "env:MASTER"...
using Fingerprint = std::map<std::string, std::string>;

// What is known of one step on one machine.
struct Record {
  enum class Status { none, pending, failed, done };

  std::string key;  // Finds the record again: the step's name, or else a digest of what was written.
  std::string stage;
  std::string type;
  std::string label;
  bool named = false;
  Status status = Status::none;
  bool stale = false;      // It is done, but a step before it has changed since, or it has been undone.
  bool sensitive = false;  // Its outputs are secrets.
  bool orphaned = false;   // It matched no step when the file was last read.
  std::string attempt;     // Names its latest run, and that run's folder in the guest.
  std::string log;         // Relative to the state folder.

  // Of its latest success:
  std::string success;  // That run's `attempt`.
  Fingerprint fingerprint;
  std::map<std::string, BlobId> outputs;
  std::vector<BlobId> secrets;     // The sensitive values that it was given.
  std::vector<std::string> reads;  // The stages whose outputs it was given.

  bool done() const { return status == Status::done; }
  bool operator==(const Record&) const = default;
};

// A stage that a machine has started.
struct StageRecord {
  bool finished = false;
  bool closed = false;  // It finished under `rerun: false`.
  bool keep = false;
  bool undone = false;  // Its `on_destroy` steps have run.
  int order = 0;        // Its place among all stages.
  std::string attempt;  // Names the latest run of those steps.
  BlobId on_destroy;    // Empty, or its hooks with their scripts and values filled in.

  bool operator==(const StageRecord&) const = default;
};

// What has run on one machine.
struct History {
  bool provisioned = false;     // Its first provisioning is complete.
  std::vector<Record> records;  // In the order of their steps.
  std::map<std::string, StageRecord> stages;

  // What is left when the machine goes: its finished `keep: true` stages.
  History legacy() const;
  void drop_stage(const std::string& stage);
  bool empty() const { return !provisioned && records.empty() && stages.empty(); }
  bool operator==(const History&) const = default;
};

using Histories = std::map<std::string, History>;

void from_json(const Json& json, History& history);
void to_json(Json& json, const History& history);

}  // namespace vprov
