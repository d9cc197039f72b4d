#include "sdk/folders/copy/copy_record.h"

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
    return record;
  } catch (const Json::exception&) {
    throw Error({file.string()}, "this record of a copied folder is damaged",
                "Remove it and run 'vprov reload', which replaces the guest's copy with the host's files.");
  }
}

void CopyRecord::save(const fs::path& file) const {
  Json json{
      {"folder", folder}, {"id", id}, {"round", round}, {"is_marked", is_marked}, {"files", Json::array()}};
  auto& rows = json["files"];
  for (const auto& [name, agreed] : files)
    rows.push_back(Json::array({name, agreed.host, agreed.guest, agreed.digest}));
  std::string bytes;
  Json::to_cbor(json, bytes);
  write_atomically(file, bytes);
}

}  // namespace vprov
