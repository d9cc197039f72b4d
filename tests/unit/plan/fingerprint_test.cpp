#include "plan/changes/fingerprint.h"

#include <gtest/gtest.h>

namespace vprov::plan {
namespace {

// Stored fingerprints hold the digest of the text, however it was worked out.
TEST(Fingerprint, IsTheSameForATextThatStaysOnTheDisk) {
  const TemporaryFolder folder;
  for (const std::size_t size : {0, 23, 24, 255, 256, 65535, 65536, (1 << 20) + 1}) {
    const std::string text(size, '\xff');
    write_atomically(folder.path() / "text", text);
    EXPECT_EQ(digest_of_large_text(Content::of_file(folder.path() / "text")), digest_of(text)) << size;
  }
}

}  // namespace
}  // namespace vprov::plan
