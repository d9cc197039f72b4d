#include "base/output.h"

#include <atomic>
#include <cerrno>

#include "base/masking/secrets.h"

namespace vprov {
namespace {

std::atomic<int> output_errno;

}  // namespace

void print_text(std::FILE* stream, std::string_view text) {
  print_verbatim(stream, masked(text));
}

void print_names(std::FILE* stream, std::string_view text) {
  print_verbatim(stream, masked_names(text));
}

// A failure waits for check_output(), since it must not end a run half-way.
void print_verbatim(std::FILE* stream, std::string_view bytes) {
  if (bytes.empty()) return;
  const bool written =
      std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size() && std::fflush(stream) == 0;
  if (!written && stream == stdout) output_errno = errno;
}

void check_output() {
  errno = output_errno;
  // EIO is a terminal that has been closed.
  if (errno != 0 && errno != EPIPE && errno != EIO) throw_errno("cannot write to standard output");
}

}  // namespace vprov
