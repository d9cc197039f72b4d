#include "ops/handover/manifest.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/formats/bounded_json.h"
#include "sdk/folders/copy/file_kind.h"

namespace vprov::ops {
namespace {

constexpr int export_format = 1;
constexpr std::size_t most_drives = 64;

void expect_sound(bool is_sound, std::string_view part) {
  if (!is_sound) throw Error(fmt::format("{} is not as vprov writes it", part));
}

bool is_hex_id(const std::string& text) {
  return text.size() <= 64 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

bool is_one_line(const std::string& text) {
  return text.size() <= 1000 &&
         std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

// Logs stay behind. `on_destroy` steps can run on the host, so they come from the reader's own Vagrantfile.
History portable(History history) {
  for (auto& record : history.records) record.log.clear();
  for (auto& [name, stage] : history.stages) stage.on_destroy.clear();
  return history;
}

std::optional<BoxImage> portable(std::optional<BoxImage> box) {
  if (!box) return box;
  box->id.clear();
  for (auto& drive : box->drives) drive.file.clear();
  return box;
}

void check_history(const History& history) {
  for (const auto& record : history.records) {
    expect_sound(is_hex_id(record.attempt) && is_hex_id(record.success), "the record of a step");
    for (const auto& [file, value] : record.outputs) {
      expect_sound(name_below_top(file) == file && file.find('/') == std::string::npos,
                   "the name of an output");
    }
  }
  expect_sound(std::ranges::adjacent_find(history.records, std::greater_equal(), &StepRecord::place) ==
                   history.records.end(),
               "the order of a machine's records");
  for (const auto& [name, stage] : history.stages)
    expect_sound(is_hex_id(stage.attempt), "the record of a stage");
}

ExportedMachine machine_in(const Json& json) {
  ExportedMachine machine{json.at("name"),
                          json.at("provider"),
                          json.at("address"),
                          portable(Json{{"box", json.at("box")}}.get<Instance>().box),
                          portable(json.at("history").get<History>()),
                          json.at("disks")};
  expect_sound(is_one_line(machine.name + machine.provider + machine.address), "a machine");
  if (const auto& box = machine.box) {
    expect_sound(!box->drives.empty() && box->drives.size() <= most_drives && box->cpus >= 0 &&
                     is_one_line(box->name + box->version + box->architecture),
                 "a machine's box");
  }
  check_history(machine.history);
  return machine;
}

Manifest manifest_in(const Json& json) {
  if (json.at("format") != export_format) throw Error("a newer vprov has written it", "Upgrade vprov.");
  Manifest manifest{json.at("name"),   json.at("taken"),          {},
                    json.at("values"), json.at("listed_secrets"), json.at("secret_values"),
                    json.at("digests")};
  std::set<std::string> names;
  for (const auto& machine : json.at("machines")) {
    expect_sound(names.insert(manifest.machines.emplace_back(machine_in(machine)).name).second,
                 "the list of machines");
  }
  expect_sound(!names.empty(), "the list of machines");
  constexpr std::int64_t year_9999 = 253'402'000'000;
  expect_sound(manifest.taken >= 0 && manifest.taken < year_9999, "its time");
  auto needed = manifest.needed_values();
  for (const auto& [id, size] : manifest.values) needed.erase(id);
  expect_sound(needed.empty(), "the list of values");
  for (const auto& [file, digest] : manifest.digests)
    expect_sound(name_below_top(file) == file, "the list of files");
  return manifest;
}

}  // namespace

std::string Manifest::text() const {
  auto rows = Json::array();
  for (const auto& machine : machines) {
    rows.push_back({{"name", machine.name},
                    {"provider", machine.provider},
                    {"address", machine.address},
                    {"box", Json(Instance{.box = portable(machine.box)}).value("box", Json())},
                    {"history", portable(machine.history)},
                    {"disks", machine.disks}});
  }
  return to_text({{"format", export_format},
                  {"name", name},
                  {"taken", taken},
                  {"machines", rows},
                  {"values", values},
                  {"listed_secrets", listed_secrets},
                  {"secret_values", secret_values},
                  {"digests", digests}});
}

Manifest Manifest::parse(std::string_view text) {
  Json json;
  try {
    json = parse_json_output(text);
  } catch (const Error& error) {
    throw Error(fmt::format("its {} {}", file_name, error.what()));
  }
  try {
    return manifest_in(json);
  } catch (const Json::exception&) {
    throw Error(fmt::format("its {} is not as vprov writes it", file_name));
  }
}

std::set<BlobId> Manifest::needed_values() const {
  auto needed = listed_secrets;
  needed.insert(secret_values.begin(), secret_values.end());
  for (const auto& machine : machines) {
    for (const auto& record : machine.history.records) {
      for (const auto& [file, id] : record.outputs) needed.insert(id);
      needed.insert(record.secrets.begin(), record.secrets.end());
    }
  }
  return needed;
}

}  // namespace vprov::ops
