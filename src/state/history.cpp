#include "state/history.h"

#include "model/members.h"

namespace vprov {

NLOHMANN_JSON_SERIALIZE_ENUM(Record::Status, {{Record::Status::none, "none"},
                                              {Record::Status::pending, "pending"},
                                              {Record::Status::failed, "failed"},
                                              {Record::Status::done, "done"}})
VPROV_JSON_MEMBERS(Record, key, stage, type, label, named, status, stale, sensitive, orphaned, attempt, log,
                   success, fingerprint, outputs, secrets, reads)
VPROV_JSON_MEMBERS(StageRecord, finished, closed, keep, undone, attempt, order, on_destroy)
VPROV_JSON_MEMBERS(History, provisioned, records, stages)

History History::legacy() const {
  History kept;
  for (const auto& [name, stage] : stages) {
    if (stage.keep && stage.finished) kept.stages.emplace(name, stage).first->second.undone = false;
  }
  for (const auto& record : records) {
    if (kept.stages.contains(record.stage)) kept.records.emplace_back(record).stale = false;
  }
  return kept;
}

void History::drop_stage(const std::string& stage) {
  std::erase_if(records, [&](const Record& record) { return record.stage == stage; });
  stages.erase(stage);
}

}  // namespace vprov
