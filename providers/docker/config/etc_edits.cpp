#include "config/etc_edits.h"

#include <set>

#include "base/error.h"
#include "base/formats/bounded_json.h"
#include "base/text.h"

namespace vprov::docker {
namespace {

struct EtcLines {
  std::vector<std::string> all;  // But for vprov's.
  std::set<std::string> distinct;
  std::string vprov_block;

  explicit EtcLines(std::string_view text) {
    bool in_block = false;
    while (!text.empty()) {
      const std::string line(text.substr(0, text.find('\n')));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      in_block = in_block || line == "# vprov: begin";
      if (in_block) {
        vprov_block += line + "\n";
      } else {
        all.push_back(line);
        distinct.insert(line);
      }
      in_block = in_block && line != "# vprov: end";
    }
  }
};

}  // namespace

std::string EtcRecord::bytes() const {
  Json record{{"run", run}, {"files", Json::object()}};
  for (const auto& [name, file] : files) record["files"][name] = Json::array({file.generated, file.edited});
  std::string bytes;
  Json::to_cbor(record, bytes);
  return bytes;
}

EtcRecord EtcRecord::parse(std::string_view bytes) {
  try {
    const auto json = parse_untrusted_cbor(bytes);
    EtcRecord record{json.at("run")};
    for (const auto& [name, texts] : json.at("files").get_ref<const Json::object_t&>())
      record.files[name] = {texts.at(0), texts.at(1)};
    return record;
  } catch (const std::exception&) {
    throw Error("the record of the container's /etc is damaged");
  }
}

std::map<std::string, std::string> parse_etc_listing(std::string_view lines,
                                                     const std::vector<std::string>& names) {
  std::map<std::string, std::string> texts;
  for (const auto& name : names) texts[name];
  for (const auto& line : split(lines, '\n')) {
    for (auto& [name, text] : texts) {
      if (line.starts_with(name + ":")) text += line.substr(name.size() + 1) + "\n";
    }
  }
  return texts;
}

std::string reapply_edits(const std::string& name, const EtcFile& old, const std::string& fresh) {
  // It holds one name, and a new one in the settings beats an edit.
  if (name == "hostname") return fresh == old.generated ? old.edited : fresh;
  const EtcLines before(old.generated);
  const EtcLines edited(old.edited);
  const EtcLines now(fresh);
  if (edited.all == before.all) return fresh;
  std::string text;
  for (const auto& line : edited.all) {
    if (now.distinct.contains(line) || !before.distinct.contains(line)) text += line + "\n";
  }
  for (const auto& line : now.all) {
    if (!before.distinct.contains(line) && !edited.distinct.contains(line)) text += line + "\n";
  }
  return text + now.vprov_block;
}

}  // namespace vprov::docker
