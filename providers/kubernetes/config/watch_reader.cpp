#include "config/watch_reader.h"

#include <utility>

#include "base/error.h"
#include "base/formats/bounded_json.h"
#include "base/formats/json_pointer.h"
#include "base/text.h"
#include "base/workers.h"

namespace vprov::kubernetes {
namespace {

constexpr std::size_t longest_event = 64 << 20;

Error not_a_watch() {
  return Error("the server did not answer a watch as a Kubernetes API does",
               "Check the kubeconfig's `server`, and any proxy.");
}

Json parse_event(std::string_view line) {
  Json event;
  problems_of([&] { event = parse_json_output(line); });
  if (!member(event, "/type").is_string() || !member(event, "/object").is_object()) throw not_a_watch();
  return event;
}

}  // namespace

void WatchReader::feed(std::string_view bytes, const std::function<void(const Json&)>& take) {
  for (;;) {
    const auto end = bytes.find('\n');
    line_ += bytes.substr(0, end);
    if (line_.size() > longest_event) throw not_a_watch();
    if (end == std::string_view::npos) return;
    bytes.remove_prefix(end + 1);
    if (const auto line = std::exchange(line_, {}); !trim(line).empty()) take(parse_event(line));
  }
}

}  // namespace vprov::kubernetes
