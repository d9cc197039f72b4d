// Ends Ruby code that would never finish.

#include <algorithm>

#include "ruby/native.h"
#include "ruby/natives/groups.h"
#include "ruby/runtime.h"

namespace vprov::ruby {
namespace {

using Duration = std::chrono::duration<double>;

// Stands for no limit, and is far from overflowing the clock.
constexpr double longest_limit = 1e9;

double seconds_left(mrb_state* mrb) {
  return std::clamp(Duration(Runtime::of(mrb).deadline - Runtime::Clock::now()).count(), 0.0, longest_limit);
}

void allow_seconds(mrb_state* mrb, double seconds) {
  const Duration allowed(std::min(seconds, longest_limit));
  Runtime::of(mrb).deadline = Runtime::Clock::now() + duration_cast<Runtime::Clock::duration>(allowed);
}

void check_time(mrb_state* mrb) {
  if (Runtime::Clock::now() >= Runtime::of(mrb).deadline) throw RubyError("Vprov::TimeLimit", "");
}

}  // namespace

void define_time_limit_natives(Natives& natives) {
  natives.define<seconds_left>("seconds_left");
  natives.define<allow_seconds>("allow_seconds");
  natives.define<check_time>("check_time");
}

}  // namespace vprov::ruby
