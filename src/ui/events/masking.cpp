#include "ui/events/masking.h"

#include "base/masking/secrets.h"

namespace vprov::ui {
namespace {

void mask_subject(std::string& machine, std::string& stage, std::string& text) {
  machine = masked_names(machine);
  stage = masked_names(stage);
  text = masked(text);
}

}  // namespace

Event masked_event(Event event) {
  if (event.kind == Event::Kind::output) event.text = masked_output(event.text);
  mask_subject(event.machine, event.stage, event.text);
  return event;
}

Summary masked_summary(Summary summary) {
  for (auto* spans : {&summary.stages, &summary.longest_chain}) {
    for (auto& span : *spans) mask_subject(span.machine, span.stage, span.work);
  }
  for (auto& failure : summary.failures) {
    mask_subject(failure.machine, failure.stage, failure.work);
    failure.log_file = masked_names(failure.log_file);
    for (auto& cause : failure.causes) cause = masked_problem(cause);
    for (auto& line : failure.last_lines) line = masked_output(line);
  }
  return summary;
}

}  // namespace vprov::ui
