#include "base/formats/timestamp.h"

#include <charconv>
#include <cstring>
#include <ctime>

namespace vprov {

std::optional<Timestamp> parse_timestamp(const std::string& text) {
  std::tm parts{};
  const char* fraction_at = ::strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
  if (fraction_at == nullptr) return std::nullopt;
  const char* zone_at = fraction_at + std::strspn(fraction_at, ".0123456789");
  double fraction = 0;
  if (*fraction_at == '.') std::from_chars(fraction_at, zone_at, fraction);
  std::tm zone{};
  ::strptime(zone_at, "%z", &zone);
  return Timestamp(Timestamp::duration(static_cast<double>(::timegm(&parts) - zone.tm_gmtoff) + fraction));
}

}  // namespace vprov
