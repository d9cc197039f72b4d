#include <gtest/gtest.h>

#include "base/error.h"
#include "base/formats/bounded_json.h"
#include "base/formats/number.h"
#include "base/formats/percent.h"
#include "base/formats/proc_tables.h"
#include "base/formats/timestamp.h"
#include "base/text.h"

namespace vprov {
namespace {

TEST(Timestamp, HasItsFractionAndZoneAndMayLieFarAhead) {
  const auto seconds = [](const char* text) {
    return parse_timestamp(text).value().time_since_epoch().count();
  };
  EXPECT_EQ(seconds("1970-01-01T02:00:01.5+02:00"), 1.5);
  EXPECT_EQ(seconds("1970-01-02T00:00:00Z"), 86400);
  EXPECT_GT(parse_timestamp("9999-12-31T23:59:59Z").value(), std::chrono::system_clock::now());
  EXPECT_LT(parse_timestamp("0001-01-01T00:00:00Z").value(), std::chrono::system_clock::now());
  EXPECT_FALSE(parse_timestamp("tomorrow"));
}

TEST(Percent, DecodesOnlyWholeEscapes) {
  EXPECT_EQ(percent_encoded("a b/é~.%"), "a%20b%2F%C3%A9~.%25");
  EXPECT_EQ(percent_decoded("a%20b%2f%C3%A9+%zz%-1%4"), "a b/é+%zz%-1%4");
  EXPECT_EQ(percent_decoded("%41%"), "A%");
  EXPECT_EQ(file_name_for("..a~/b"), "%2E.a%7E%2Fb");
}

TEST(Number, IsTheWholeTextAndFitsItsType) {
  EXPECT_EQ(parse_number<int>("-12"), -12);
  EXPECT_EQ(parse_number<int>("ff", 16), 255);
  for (const auto* text : {"", "1 ", "+1", "-1", "65536"}) EXPECT_FALSE(parse_number<std::uint16_t>(text));
}

TEST(ProcessStat, FindsTheStartBehindAnyName) {
  const auto process = ProcessStat::parse("7 (ssh) (a b) S 1 7 7 0 -1 64 2 0 0 0 0 0 0 0 20 0 1 0 4711 9 9");
  EXPECT_EQ(process.value().name, "ssh) (a b");
  EXPECT_EQ(process.value().start_time, 4711);
  EXPECT_FALSE(ProcessStat::parse("7 (ssh) S 1"));
}

TEST(UntrustedCbor, TakesWhatVprovWritesAndNoEndlessNesting) {
  const Json value{{"text", std::string(70'000, '\x7f')}, {"numbers", {127, 0x7f7f7f7f7f, -128, 0.1, true}}};
  std::string bytes;
  Json::to_cbor(value, bytes);
  EXPECT_EQ(parse_untrusted_cbor(bytes), value);
  // Text and bytes in pieces, lists without a length and with one, and tags.
  for (const char head : {'\x7f', '\x5f', '\x9f', '\x81', '\xc6'}) {
    EXPECT_THROW(parse_untrusted_cbor(std::string(1 << 18, head)), Error);
  }
}

}  // namespace
}  // namespace vprov
