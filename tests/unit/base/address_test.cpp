#include "base/formats/address.h"

#include <gtest/gtest.h>

namespace vprov {
namespace {

TEST(Cidr, KeepsItsAddress) {
  EXPECT_EQ(Cidr::parse("10.1.2.3/255.255.0.0")->str(), "10.1.2.3/16");
  EXPECT_EQ(Cidr::parse("fd00::c4/ffff:ffff::")->str(), "fd00::c4/32");
  EXPECT_EQ(Cidr::parse("10.1.2.255/32")->address.next().str(), "10.1.3.0");
}

TEST(Subnet, ReadsPrefixesAndMasks) {
  EXPECT_EQ(Subnet::parse("10.1.2.3/255.255.0.0")->str(), "10.1.0.0/16");
  EXPECT_EQ(Subnet::parse("fd00::c4/64")->str(), "fd00::/64");
  for (const char* text : {"10.0.0.0", "10.0.0.0/", "10.0.0.0/33", "10.0.0.0/255.0.255.0", "10.0.0/8",
                           "10.0.0.0/8x", "10.0.0.0/ffff::", "::/0"}) {
    EXPECT_FALSE(Subnet::parse(text)) << text;
  }
}

TEST(Subnet, OverlapsWhatItHoldsAndWhatHoldsIt) {
  const auto subnet = *Subnet::parse("10.1.0.0/16");
  EXPECT_TRUE(subnet.overlaps(*Subnet::parse("10.1.9.0/24")));
  EXPECT_TRUE(subnet.overlaps(*Subnet::parse("10.0.0.0/8")));
  EXPECT_FALSE(subnet.overlaps(*Subnet::parse("10.2.0.0/16")));
  EXPECT_FALSE(subnet.overlaps(*Subnet::parse("::/1")));
}

TEST(Subnet, GivesHostsAllButItsEnds) {
  const auto subnet = *Subnet::parse("10.1.0.0/30");
  for (int index = 0; index < 5; ++index) {
    EXPECT_EQ(subnet.has_host(subnet.at(index)), index == 1 || index == 2) << index;
  }
}

}  // namespace
}  // namespace vprov
