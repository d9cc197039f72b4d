#include "sdk/ssh/marks.h"

#include <algorithm>

#include "base/streams/tail.h"
#include "base/text.h"

namespace vprov::ssh {

MarkFilter::MarkFilter(const std::string& token, const OutputSink& sink)
    : sink_(sink),
      out_start_('\036' + token, Stream::out, keep_preamble()),
      err_start_('\036' + token, Stream::err, keep_preamble()),
      err_end_('\036' + token, Stream::err, sink) {}

OutputSink MarkFilter::keep_preamble() {
  return [this](Stream stream, std::string_view bytes) {
    keep_tail(stream == Stream::out ? preamble_.out : preamble_.err, bytes);
  };
}

void MarkFilter::take(Stream stream, std::string_view bytes) {
  bytes = stream == Stream::out ? out_start_.take(bytes) : err_end_.take(err_start_.take(bytes));
  if (sink_ && !bytes.empty()) sink_(stream, bytes);
}

std::string MarkFilter::preamble() const {
  return replace_all(trim(preamble_.err.empty() ? preamble_.out : preamble_.err), "\r", "");
}

}  // namespace vprov::ssh
