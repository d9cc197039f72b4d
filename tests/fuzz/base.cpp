#include <sstream>

#include "base/formats/address.h"
#include "base/formats/base64.h"
#include "base/formats/bounded_json.h"
#include "base/formats/number.h"
#include "base/formats/percent.h"
#include "base/formats/proc_tables.h"
#include "base/formats/quantities.h"
#include "base/formats/timestamp.h"
#include "base/streams/mark_finder.h"
#include "base/text.h"
#include "input.h"
#include "sdk/folders/rsync.h"
#include "sdk/folders/rsync_run.h"
#include "sdk/host_distribution.h"
#include "sdk/net/host_subnets.h"

namespace vprov::fuzz {

extern "C" int fuzz_subnet(const char* data, std::size_t size) {
  const std::string text(data, size);
  if (const auto cidr = Cidr::parse(text)) {
    const auto subnet = cidr->subnet();
    require(Cidr::parse(cidr->str()) == cidr && Subnet::parse(text) == subnet);
    require(subnet.contains(cidr->address) && subnet.contains(subnet.at(subnet.size() - 1)));
  }
  return 0;
}

extern "C" int fuzz_quantities(const char* data, std::size_t size) {
  if (const auto percent = parse_percent({data, size})) require(*percent >= 0 && *percent <= 100);
  if (const auto bytes = parse_size({data, size})) require(*bytes < std::uint64_t{1} << 60);
  if (const auto duration = parse_short_duration({data, size})) {
    require(parse_short_duration(short_duration_text(*duration)) == duration);
  }
  return 0;
}

extern "C" int fuzz_number(const char* data, std::size_t size) {
  if (const auto number = parse_number<std::int64_t>({data, size}))
    require(parse_number<std::int64_t>(std::to_string(*number)) == number);
  require(!parse_number<double>(std::string(data, size) + " "));
  return 0;
}

extern "C" int fuzz_percent(const char* data, std::size_t size) {
  const std::string_view text(data, size);
  require(percent_decoded(text).size() <= size && percent_decoded(percent_encoded(text)) == text);
  const auto name = file_name_for(text);
  require(percent_decoded(name) == text && !name.starts_with('.') && name.find('/') == std::string::npos);
  return 0;
}

// A remote engine's host sends its own.
extern "C" int fuzz_route_table(const char* data, std::size_t size) {
  for (const auto& [device, subnet, source] : subnets_in_route_table({data, size}))
    require(!device.empty() && subnet.prefix() >= 8 && Subnet::parse(subnet.str()) == subnet);
  return 0;
}

extern "C" int fuzz_lock_table(const char* data, std::size_t size) {
  const std::string table(data, size);
  std::istringstream given(table);
  require(!lists_lock_on(given, 42) || table.find(":42 ") != std::string::npos);
  std::istringstream with_lock(table + "\n9: FLOCK  ADVISORY  WRITE 7 08:01:42 0 EOF\n");
  require(lists_lock_on(with_lock, 42));
  return 0;
}

// A process chooses its own name.
extern "C" int fuzz_process_stat(const char* data, std::size_t size) {
  const std::string text(data, size);
  ProcessStat::parse(text);
  const auto named = ProcessStat::parse("7 (" + text + ") S 1 7 7 0 -1 64 2 0 0 0 0 0 0 0 20 0 1 0 4711 9 9");
  require(named && named->name == text && named->start_time == 4711);
  return 0;
}

extern "C" int fuzz_rsync_patterns(const char* data, std::size_t size) {
  Input input(data, size);
  const SyncedFolder folder{"/project", "/vagrant", {.values = {{"rsync__exclude", input.line()}}}};
  const fs::path path = input.line().substr(0, 200);
  // Only a pattern that ends in a slash tells the two apart.
  require(!rsync_skips(folder, path, false) || rsync_skips(folder, path, true));
  rsync_rules_for(folder, {("/project" / path).lexically_normal()});
  return 0;
}

extern "C" int fuzz_os_release(const char* data, std::size_t size) {
  require(Distribution::parse({data, size}).install_hint({"rsync"}).ends_with(" rsync"));
  return 0;
}

extern "C" int fuzz_mark_finder(const char* data, std::size_t size) {
  Input input(data, size);
  const auto piece = input.byte() + 1;
  const auto mark = "m" + input.line();
  const auto bytes = input.rest();
  std::string before;
  std::string behind;
  MarkFinder finder(mark, Stream::out, [&](Stream, std::string_view part) { before += part; });
  in_pieces(bytes, piece, [&](auto part) { behind += finder.take(part); });
  finder.give_up();
  require(before == bytes.substr(0, bytes.find(mark)));
  require(bytes == (finder.found() ? before + mark + behind : before));
  return 0;
}

extern "C" int fuzz_timestamp(const char* data, std::size_t size) {
  constexpr double year_10001 = 2.535e11;
  if (const auto time = parse_timestamp({data, size}))
    require(std::abs(time->time_since_epoch().count()) < year_10001);
  return 0;
}

extern "C" int fuzz_base64(const char* data, std::size_t size) {
  const std::string bytes(data, size);
  require(from_base64(to_base64(bytes)) == bytes && from_base64(bytes).size() <= size);
  return 0;
}

extern "C" int fuzz_cbor(const char* data, std::size_t size) {
  const std::string_view bytes(data, size);
  accepts([&] {
    const auto ours = parse_untrusted_cbor(bytes);
    require(Json::to_cbor(ours) == Json::to_cbor(Json::from_cbor(bytes)));
  });
  return 0;
}

}  // namespace vprov::fuzz
