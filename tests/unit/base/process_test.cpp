#include "base/process.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "base/text.h"

namespace vprov {
namespace {

TEST(Process, PassesMoreInputThanAPipeHoldsAndSeparatesTheStreams) {
  const std::string input(3'000'000, 'x');
  const auto result = capture({{"sh", "-c", "cat; echo $WORD >&2; exit 3"}, {{"WORD", "oops"}}}, input);
  EXPECT_TRUE(result.out == input);
  EXPECT_EQ(result.err, "oops\n");
  EXPECT_EQ(result.status, 3);
}

TEST(Process, CancellingEndsTheProgram) {
  std::stop_source source;
  const auto stop_at_once = [&](Stream, std::string_view) { source.request_stop(); };
  EXPECT_THROW(run_program({{"sh", "-c", "echo up; sleep 600"}}, {nullptr, stop_at_once, source.get_token()}),
               Cancelled);
}

TEST(Process, AMissingProgramIsAnError) {
  EXPECT_THROW(capture({{"no-such-program"}}), Error);
}

TEST(Text, QuotedWordsReachAProgramUnchanged) {
  for (const std::string word : {"", "plain", "a b", "it's", "$(id) `id` \"x\" \\", "é\n*", "~", "a=b"}) {
    EXPECT_EQ(capture({{"sh", "-c", "printf %s " + shell_quote(word)}}).out, word);
  }
}

TEST(Text, SuggestsOnlyWhatIsClose) {
  EXPECT_EQ(suggest("imgae", {"name", "image"}), "Did you mean 'image'?");
  EXPECT_EQ(suggest("zebra", {"name", "image"}, "none"), "none");
}

}  // namespace
}  // namespace vprov
