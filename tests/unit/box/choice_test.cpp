#include <gmock/gmock.h>

#include "base/error.h"
#include "box/download/address.h"
#include "box/download/checksum.h"
#include "box/format/catalog.h"

namespace vprov::box {
namespace {

Version version(const char* text) {
  return Version::parse(text).value();
}

bool allows(const char* constraint, const char* text) {
  return Constraint::parse(constraint).allows(version(text));
}

TEST(FileUrl, MayBeTooLongForAFileUntilItIsDecoded) {
  std::string escaped;
  for (int count = 0; count < 100; ++count) escaped += "%61";
  EXPECT_EQ(Address("file:///" + escaped, "/").str(), "/" + std::string(100, 'a'));
}

TEST(Version, IsOrderedAsByRubyGems) {
  const std::vector ascending = {"0",       "0.9", "1.0.a", "1.0.a2", "1.0.a10", "1.0-beta",
                                 "1.0.rc1", "1",   "1.0.1", "1.2",    "1.10",    "99999999999999999999999"};
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j) {
      EXPECT_TRUE((version(ascending[i]) <=> version(ascending[j])) == (i <=> j))
          << ascending[i] << " " << ascending[j];
    }
  }
  EXPECT_TRUE(version("1.02.0") == version("1.2"));
}

TEST(Version, RefusesOtherText) {
  for (const auto* text : {"", "v1", "1a", "1..2", "1.", "1/..", "1 2"}) {
    EXPECT_FALSE(Version::parse(text)) << text;
  }
}

TEST(Constraint, PessimisticLetsTheLastNumberGrow) {
  EXPECT_TRUE(allows("~> 1.2", "1.99"));
  EXPECT_FALSE(allows("~> 1.2", "1.1"));
  EXPECT_FALSE(allows("~> 1.2", "2.0.rc1"));
  EXPECT_TRUE(allows("~> 1.2.3", "1.2.9"));
  EXPECT_FALSE(allows("~> 1.2.0", "1.3"));
  EXPECT_TRUE(allows("~>1", "1.5"));
  EXPECT_FALSE(allows("~>1", "2"));
}

TEST(Constraint, AllRequirementsMustHold) {
  EXPECT_TRUE(allows(">= 1, < 2, != 1.5", "1.4"));
  for (const auto* text : {"0.9", "1.5", "2"}) EXPECT_FALSE(allows(">= 1, < 2, != 1.5", text)) << text;
  EXPECT_TRUE(allows("1.0", "1"));
  EXPECT_TRUE(allows("", "0"));
  for (const auto* text : {"latest", "=> 1", ">=", "1,,2"}) {
    EXPECT_THROW(Constraint::parse(text), Error) << text;
  }
}

TEST(Constraint, GivesAnExampleThatItAllows) {
  for (const auto* text : {"", "1.2.3", "~> 4.1", "> 3", "< 2", "> 1, < 1.1", "!= 0"}) {
    const auto constraint = Constraint::parse(text);
    EXPECT_TRUE(constraint.allows(constraint.example().value())) << text;
  }
  EXPECT_FALSE(Constraint::parse("> 2, < 1").example());
}

std::string chosen(const Wanted& wanted) {
  const auto catalog = Catalog::parse(R"({"name": "a/b", "versions": [
    {"version": "1", "providers": [{"name": "libvirt", "url": "legacy"}]},
    {"version": "2", "providers": [{"name": "libvirt", "url": "unknown", "architecture": "unknown"},
                                   {"name": "libvirt", "url": "host", "architecture": ")" +
                                          host_architecture() + R"("},
                                   {"name": "libvirt", "url": "foreign", "architecture": "s390x"}]},
    {"version": "3", "providers": [{"name": "virtualbox", "url": "vmdk"}, {"name": "hyperv", "url": "vhdx"},
        {"name": "libvirt", "url": "odd", "architecture": "unknown", "default_architecture": false}]},
    {"version": "next", "providers": [{"name": "libvirt", "url": "unordered"}]}, null, {"providers": 7}]})",
                                      "it");
  const auto* release = best_of(catalog.releases, wanted);
  return release != nullptr ? release->url : "none";
}

TEST(Catalog, PrefersTheHighestNativeVersionForThisHost) {
  EXPECT_EQ(chosen({}), "host");
  EXPECT_EQ(chosen({Constraint::parse("< 2")}), "legacy");
  EXPECT_EQ(chosen({Constraint::parse("3")}), "vmdk");
  EXPECT_EQ(chosen({.provider = "virtualbox"}), "vmdk");
  EXPECT_EQ(chosen({.architecture = "s390x"}), "foreign");
  EXPECT_EQ(chosen({Constraint::parse("1"), "", "s390x"}), "none");
}

std::string listed_sum(const std::string& list, const std::string& file) {
  const auto checksum = ChecksumList(list, "own.img.sha256").find(file);
  return checksum ? checksum->digits : "none";
}

TEST(Checksum, IsFoundInListsOfBothStyles) {
  const std::string wanted(64, 'a');
  const std::string other(64, 'b');
  EXPECT_EQ(listed_sum(other + "  x.img.sig\r\n" + wanted + " *x.img\r\n", "x.img"), wanted);
  const auto signed_list =
      "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n# x.img: 9 bytes\nSHA256 (y.img) = " + other +
      "\nSHA256 (x.img) = " + wanted + "\n";
  EXPECT_EQ(listed_sum(signed_list, "x.img"), wanted);
  EXPECT_EQ(listed_sum(signed_list, "z.img"), "none");
  EXPECT_EQ(listed_sum(wanted + "  x-20260101.img\n", "x-latest.img"), wanted);
  EXPECT_EQ(listed_sum(wanted + "\n" + other + "  y.img\n", "own.img"), wanted);
  EXPECT_THROW(Checksum::parse(wanted, "sha1"), Error);
  EXPECT_THROW(Checksum::parse(wanted, "crc"), Error);
}

}  // namespace
}  // namespace vprov::box
