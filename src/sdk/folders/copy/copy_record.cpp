#include "sdk/folders/copy/copy_record.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/formats/digest.h"
#include "model/members.h"

namespace vprov {

VPROV_JSON_MEMBERS(CopiedFolder, name, host, copy, owner, read_only, only)

// CBOR, since names are any bytes.
CopyRecord CopyRecord::load(const fs::path& file) {
  try {
    const auto json = Json::from_cbor(read_file(file));
    CopyRecord record{json.at("folder"), json.at("id"), json.at("round"), json.at("is_marked")};
    for (const auto& row : json.at("files"))
      record.files.emplace(row.at(0), Agreed{row.at(1), row.at(2), row.at(3)});
    record.is_unlisted = json.value("is_unlisted", false);
    return record;
  } catch (const Json::exception&) {
    throw Error({file.string()}, "this record of a copied folder is damaged",
                "Remove it and run 'vprov reload', which replaces the guest's copy with the host's files.");
  }
}

void CopyRecord::save(const fs::path& file) const {
  Json json{
      {"folder", folder}, {"id", id}, {"round", round}, {"is_marked", is_marked}, {"files", Json::array()}};
  if (is_unlisted) json["is_unlisted"] = true;
  auto& rows = json["files"];
  for (const auto& [name, agreed] : files)
    rows.push_back(Json::array({name, agreed.host, agreed.guest, agreed.digest}));
  std::string bytes;
  Json::to_cbor(json, bytes);
  write_atomically(file, bytes);
}

fs::path record_file(const fs::path& records, const CopiedFolder& folder) {
  return records / (hex_digest(folder.copy).substr(0, 12) + ".record");
}

std::set<fs::path> records_in(const fs::path& records) {
  std::set<fs::path> found;
  std::error_code none;
  for (const auto& entry : fs::directory_iterator(records, none)) {
    if (entry.path().extension() == ".record") found.insert(entry.path());
  }
  return found;
}

void with_record(const Instance& machine, const fs::path& file, const std::string& hint,
                 const std::function<void(CopyRecord&, const fs::path& staging)>& work) {
  auto record = CopyRecord::load(file);
  const auto leftovers = machine.folder / "staging";
  fs::remove_all(leftovers);
  const TemporaryFolder staging(leftovers);
  try {
    work(record, staging.path());
  } catch (const Error& error) {
    auto cause = error.problems().front();
    if (cause.hint.empty() && ::access(record.folder.host.c_str(), F_OK) != 0)
      cause.hint = "Put that folder back. If the project has moved, run `vprov reload`.";
    throw Error(fmt::format("cannot sync {} with {}: {}", record.folder.name, record.folder.host,
                            Problem{cause.what, cause.where}.str()),
                cause.hint.empty() ? hint : cause.hint);
  }
}

}  // namespace vprov
