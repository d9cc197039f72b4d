#include "sdk/folders/copy/guest_listing.h"

#include <sstream>

#include "base/error.h"

namespace vprov {
namespace {

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const auto end = std::min(text.find(separator), text.size());
  const auto taken = text.substr(0, end);
  text.remove_prefix(std::min(end + separator.size(), text.size()));
  return taken;
}

// `now` is the guest's time before it looked.
std::optional<FileState> listed_state(const std::string& facts, std::int64_t now) {
  std::istringstream words(facts);
  FileState state{.stamp = facts};
  std::int64_t changed = 0;
  words >> std::hex >> state.mode >> std::dec >> state.size >> state.modified >> changed;
  state.kind = kind_of_mode(state.mode);
  state.mode &= ACCESSPERMS;
  if (!words || state.kind == FileKind::other) return std::nullopt;
  const bool has_whole_seconds = facts.find(".000000000") != std::string::npos;
  if (has_whole_seconds && changed >= now) state.stamp = unsure_stamp;
  if (state.kind == FileKind::folder) state.stamp = folder_stamp(state.mode);
  return state;
}

}  // namespace

GuestListing GuestListing::parse(std::string_view text) {
  GuestListing listing{.mark = std::string(take_until(text, "\n"))};
  std::int64_t now = 0;
  std::istringstream(std::string(take_until(text, "\n"))) >> now;
  listing.has_tar = !take_until(text, "\n//").empty();
  while (!text.empty()) {
    auto record = take_until(text, "\n//");
    if (record.starts_with("end ")) {
      listing.is_complete = record == "end 0\n";
      return listing;
    }
    const std::string facts(take_until(record, " ./"));
    auto name = name_below_top(record);
    if (!name) continue;
    if (facts == "mounted") {
      listing.mount_points.push_back(std::move(*name));
    } else if (auto state = listed_state(facts, now)) {
      listing.files.emplace(std::move(*name), std::move(*state));
    }
  }
  throw Error("the guest's list of files is cut short");
}

}  // namespace vprov
