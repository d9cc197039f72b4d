#include "base/paths.h"

#include <gtest/gtest.h>

namespace vprov {
namespace {

TEST(Paths, OnlyWholeNamesCount) {
  EXPECT_TRUE(lies_in("/a/b", "/a"));
  EXPECT_TRUE(lies_in("/a", "/a/"));
  EXPECT_TRUE(lies_in("/a", "/"));
  EXPECT_TRUE(lies_in("a/b/", "a/b"));
  EXPECT_FALSE(lies_in("/ab", "/a"));
  EXPECT_FALSE(lies_in("/a", "/a/b"));
}

TEST(Paths, TheWayDownIsTheSameHoweverTheEndsAreWritten) {
  for (const auto* folder : {"/a", "/a/", "/a/.", "//a/x/.."}) {
    for (const auto* path : {"/a/b/c", "/a/b/c/", "/a/./b//c"}) EXPECT_EQ(way_down(folder, path), "b/c");
    for (const auto* path : {"/a", "/a/"}) EXPECT_EQ(way_down(folder, path), ".") << folder << path;
    for (const auto* path : {"/", "/ab", "/a/../b", "a/b"}) EXPECT_EQ(way_down(folder, path), std::nullopt);
  }
  EXPECT_EQ(way_down("/a", "/a/..b"), "..b");
}

}  // namespace
}  // namespace vprov
