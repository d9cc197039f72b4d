#include <fmt/core.h>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "base/workers.h"
#include "embedded/steps/types/failed_units.sh.h"
#include "model/script_rules.h"
#include "steps/script_step.h"
#include "steps/types/types.h"

namespace vprov {
namespace {

// Nothing on a guest without systemd, or one that does not answer.
std::vector<std::string> failed_units(const Attempt& attempt) {
  constexpr std::size_t longest_line = 500;
  const Deadline deadline(Seconds(15), attempt.cluster.services().stop);
  std::string text;
  problems_of([&] {
    text =
        attempt.guest().capture(std::string(embedded::failed_units_sh), As::root, {}, deadline.token()).out;
  });
  if (trim(text).empty()) return {};
  auto lines = split(trim(text), '\n');
  for (auto& line : lines) line = masked_output(line).substr(0, longest_line);
  return lines;
}

int probe_once(const GuestScript& probe, const Attempt& attempt) {
  // The last probe's output stays until the next one has something to say.
  bool silent = true;
  const auto print = [&](Stream, std::string_view bytes) {
    if (std::exchange(silent, false)) attempt.log.discard();
    attempt.log.write(bytes);
  };
  const auto status = run_script(attempt.guest(), probe, print, attempt.stop).status;
  if (silent) attempt.log.discard();
  return status;
}

class WaitStep : public StepType {
 public:
  AttemptResult attempt(const Attempt& attempt) const override {
    const auto probe = script_for(attempt.step, attempt);
    const Seconds interval(attempt.step.as<Script>()->interval.value_or(default_wait_interval));
    attempt.log.hold();
    std::string standing = "its first try had not ended";
    try {
      while (const int status = probe_once(probe, attempt)) {
        standing = fmt::format("its last try exited with status {}", status);
        pause_for(interval, attempt.stop);
      }
      return {};
    } catch (const Cancelled&) {
      if (attempt.cluster.services().stop.stop_requested()) throw;
      return {.problems = {{standing}}, .when_stopped = standing, .diagnosis = failed_units(attempt)};
    }
  }

  std::optional<double> timeout(const Step& step) const override {
    return step.as<Script>()->timeout.value_or(step.timeout.value_or(default_wait_timeout));
  }
};

}  // namespace

std::unique_ptr<StepType> wait_type() {
  return std::make_unique<WaitStep>();
}

}  // namespace vprov
