#include "base/formats/address.h"
#include "base/formats/base64.h"
#include "base/formats/bounded_json.h"
#include "base/formats/quantities.h"
#include "base/formats/timestamp.h"
#include "base/streams/mark_finder.h"
#include "input.h"
#include "sdk/host_distribution.h"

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
