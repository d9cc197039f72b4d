#include <gtest/gtest.h>

#include "cache/index/entry.h"

namespace vprov::cache {
namespace {

TEST(CacheEntry, HasAnAgeWhateverTimeItsFileGives) {
  EXPECT_EQ(age_in_words(now() - 7'300'000), "2 hours ago");
  EXPECT_EQ(age_in_words(INT64_MAX), "0 seconds ago");
  EXPECT_TRUE(age_in_words(INT64_MIN).ends_with(" days ago"));
}

}  // namespace
}  // namespace vprov::cache
