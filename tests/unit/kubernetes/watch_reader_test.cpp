#include "config/watch_reader.h"

#include <gtest/gtest.h>

#include "base/error.h"

namespace vprov::kubernetes {
namespace {

std::string types_in(std::string_view body, std::size_t piece) {
  WatchReader reader;
  std::string types;
  for (std::size_t at = 0; at < body.size(); at += piece) {
    reader.feed(body.substr(at, piece),
                [&](const Json& event) { types += event["type"].get<std::string>(); });
  }
  return types;
}

TEST(WatchReader, GivesTheWholeEventsWhereverTheStreamIsCut) {
  const std::string body =
      "{\"type\":\"A\",\"object\":{}}\r\n\n{\"type\":\"B\",\"object\":{}}\n{\"type\":\"C\"";
  for (std::size_t piece = 1; piece <= body.size(); ++piece) EXPECT_EQ(types_in(body, piece), "AB");
}

TEST(WatchReader, RefusesALineThatIsNoEvent) {
  const auto deep =
      R"({"type":"A","object":{"a":)" + std::string(50'000, '[') + std::string(50'000, ']') + "}}";
  for (const auto& line : std::vector<std::string>{"<html>", "[]", R"({"type":"A"})", deep}) {
    EXPECT_THROW(types_in(line + "\n", 4096), Error);
  }
}

}  // namespace
}  // namespace vprov::kubernetes
