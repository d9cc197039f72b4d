#include "steps/script_step.h"

#include <fmt/core.h>
#include <strings.h>

#include "base/formats/digest.h"
#include "script/shell_command.h"
#include "steps/host_files/host_files.h"

namespace vprov {

std::string download_script(const Step& step, const Services& services, Task& task) {
  const auto& script = *step.as<Script>();
  auto text = services.download(script.path.value(), task);
  for (const auto& [algorithm, expected] : script.checksums) {
    const auto actual = hex_digest(text, algorithm.c_str());
    if (::strcasecmp(actual.c_str(), expected.c_str()) == 0) continue;
    throw Error(fmt::format("the downloaded script has the {} checksum {}, not the one in the file",
                            algorithm, actual),
                "Check the script, and then correct the checksum.");
  }
  return clean_script(std::move(text), step);
}

std::map<std::string, std::string> variables_for(const StepContext& context) {
  auto variables = context.variables;
  variables.insert({{"VPROV_MACHINE", context.machine}, {"VPROV_STAGE", context.stage}});
  if (!context.subject.empty()) variables["VPROV_SUBJECT"] = context.subject;
  return variables;
}

GuestScript script_for(const Step& step, const Attempt& attempt) {
  const auto& written = *step.as<Script>();
  auto task = attempt.task();
  GuestScript script{
      .attempt = attempt.context.attempt,
      .who = written.privileged ? As::root : As::user,
      .text = written.text ? *written.text : download_script(step, attempt.cluster.services(), task),
      .upload_path = written.upload_path.value_or(default_upload_path),
      .inputs = attempt.context.large_inputs,
      .outputs = attempt.context.outputs,
      .spool_folder = attempt.cluster.store().folder()};
  if (!written.text && attempt.context.on_download) attempt.context.on_download(script.text);
  if (const auto inputs = step.options.find("inputs"); inputs != step.options.end()) {
    for (const auto& input : inputs->items()) script.inputs[input.key()] = text_of(input.value());
  }
  script.command = shell_command(step, script.text, variables_for(attempt.context));
  return script;
}

AttemptResult run_and_log(Guest& guest, const GuestScript& script, const Attempt& attempt) {
  auto ran = run_script(
      guest, script, [&](Stream, std::string_view bytes) { attempt.log.write(bytes); }, attempt.stop);
  AttemptResult result{std::move(ran.outputs), std::move(ran.untouched)};
  if (ran.status != 0)
    result.problems.push_back({fmt::format("the script exited with status {}", ran.status)});
  return result;
}

}  // namespace vprov
