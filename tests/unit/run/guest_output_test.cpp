#include <gtest/gtest.h>

#include <random>

#include "base/error.h"
#include "base/masking/masker.h"
#include "base/masking/secrets.h"
#include "base/shell_code.h"
#include "script/result_reader.h"
#include "steps/step_log.h"

namespace vprov {
namespace {

using namespace std::string_literals;

TEST(ResultReader, ReadsAnAnswerThatIsCutAnywhere) {
  const auto out = "motd\nMARK\0a\0 3\0x\0yempty\0"s + "0\0\0"s + "7\0"s;
  const auto err = "see MARK/out MAMARK\0late"s;
  for (std::size_t size = 1; size < out.size(); ++size) {
    std::string printed;
    ResultReader reader("MARK", [&](Stream, std::string_view bytes) { printed += bytes; });
    for (std::size_t at = 0; at < out.size(); at += size) reader.take(Stream::out, out.substr(at, size));
    EXPECT_FALSE(reader.is_complete());
    for (std::size_t at = 0; at < err.size(); at += size) reader.take(Stream::err, err.substr(at, size));
    ASSERT_TRUE(reader.is_complete());
    const auto result = reader.result();
    EXPECT_EQ(result.status, 7);
    EXPECT_EQ(result.outputs, (Files{{"a", "x\0y"s}, {"empty", ""}}));
    EXPECT_EQ(printed, "motd\nsee MARK/out MA");
  }
}

TEST(ResultReader, RefusesNamesThatLeaveTheFolderAndSizesPastTheLimit) {
  for (const auto& answer :
       {"M\0../x\0"s, "M\0..\0"s, "M\0\xFF\0"s, "M\0x\0-1\0"s, "M\0x\0"s + "99999999999\0"s}) {
    EXPECT_THROW(ResultReader("M", {}).take(Stream::out, answer), Error);
  }
}

TEST(Unpacking, WritesEveryByte) {
  std::mt19937 random(1);
  std::string bytes = "-n";
  while (bytes.size() < 100'000) bytes += static_cast<char>(random());
  const auto code = all_or_nothing(print_code(bytes) + " &&\n");
  for (const auto* shell : {"sh", "bash"}) {
    EXPECT_TRUE(capture({{shell}}, code).out == bytes) << shell;
    EXPECT_EQ(capture({{shell}}, code.substr(0, code.size() - 3)).out, "") << shell;
  }
}

TEST(Masker, HidesASecretHoweverItIsCut) {
  Masker masker;
  masker.add("it's line one\nline two\n");
  masker.add(R"({"name": "a-long-token", "on": true})");
  masker.add("pw");
  EXPECT_EQ(masker.mask(R"(+ X='it'\''s line one)"), R"(+ X='it'\''*****)");
  EXPECT_EQ(masker.mask("line two, a-long-token, pw, name, true"), "*****, *****, *****, name, true");
}

struct Collector : Listener {
  std::string text;
  std::size_t longest = 0;
  void on(const Event& event) override {
    text += event.text;
    longest = std::max(longest, event.text.size());
  }
};

TEST(StepLog, CutsAnEndlessLineButNeverInsideASecret) {
  hide("the-secret");
  Collector collector;
  StepLog log(collector, {}, {});
  for (int i = 0; i < 30'000; ++i) log.write("the-secret..."s.substr(0, 11 + i % 3));
  log.flush();
  EXPECT_EQ(collector.text.find_first_not_of("*."), std::string::npos);
  EXPECT_LE(collector.longest, 64 << 10);
}

}  // namespace
}  // namespace vprov
