#include <fmt/core.h>
#include <strings.h>

#include "base/digest.h"
#include "plan/values.h"
#include "run/attempt.h"
#include "run/host_files.h"
#include "run/host_guest.h"
#include "run/shell_command.h"

namespace vprov::run {
namespace {

constexpr double default_wait_interval = 0.25;

std::string download_script(const Step& step, const Attempt& attempt) {
  auto task = attempt.task();
  auto text = attempt.cluster.outside().download(step.options.at("path"), task);
  for (const auto* algorithm : {"md5", "sha1", "sha256", "sha384", "sha512"}) {
    if (!step.options.contains(algorithm)) continue;
    const auto actual = hex_digest(text, algorithm);
    if (::strcasecmp(actual.c_str(), step.options.at(algorithm).get<std::string>().c_str()) == 0) continue;
    throw Error(fmt::format("the downloaded script has the {} checksum {}, not the one in the file",
                            algorithm, actual),
                "Check the script, and then correct the checksum.");
  }
  return clean_script(std::move(text), step);
}

}  // namespace

std::map<std::string, std::string> variables_for(const Assignment& assignment) {
  const auto work = work_folder(assignment.attempt);
  std::map<std::string, std::string> variables{{"VPROV_MACHINE", assignment.machine},
                                               {"VPROV_STAGE", assignment.stage},
                                               {"VPROV_IN", work + "/in"},
                                               {"VPROV_OUT", work + "/out"}};
  if (!assignment.subject.empty()) variables["VPROV_SUBJECT"] = assignment.subject;
  return variables;
}

GuestScript script_for(const Step& step, const Attempt& attempt) {
  const auto& options = step.options;
  const auto& name = attempt.assignment.attempt;
  GuestScript script{.attempt = name,
                     .who = options.value("privileged", Json()) == false ? As::user : As::root,
                     .text = options.contains("inline") ? options.at("inline").get<std::string>()
                                                        : download_script(step, attempt),
                     .path = step.type == "host" ? work_folder(name) + "/script"
                                                 : options.value("upload_path", "/tmp/vagrant-shell"),
                     .outputs = attempt.assignment.outputs};
  const auto inputs = options.value("inputs", Json::object());
  for (const auto& input : inputs.items()) script.inputs[input.key()] = plan::text_of(input.value());
  script.command = shell_command(step, script.text, script.path, variables_for(attempt.assignment));
  return script;
}

Verdict attempt_script(const Attempt& attempt) {
  const auto& options = attempt.step.options;
  ScriptResult result{.outputs = attempt.assignment.outputs};
  if (options.contains("inline") || options.contains("path")) {
    HostGuest host(attempt.cluster.store().root());
    const auto print = [&](Stream, std::string_view bytes) { attempt.log.write(bytes); };
    result = run_script(attempt.step.type == "host" ? host : attempt.guest(),
                        script_for(attempt.step, attempt), print, attempt.stop);
  }
  if (options.value("reboot", Json()) == true) {
    attempt.log.note("rebooting");
    attempt.cluster.reboot(attempt.assignment.machine);
  } else if (options.value("reset", Json()) == true) {
    attempt.guest().reconnect(attempt.stop);
  }
  Verdict verdict{std::move(result.outputs)};
  if (result.status != 0) {
    verdict.problems.push_back({fmt::format("the script exited with status {}", result.status)});
  }
  return verdict;
}

Verdict attempt_wait(const Attempt& attempt) {
  const auto probe = script_for(attempt.step, attempt);
  const Seconds interval(attempt.step.options.value("interval", default_wait_interval));
  attempt.log.hold();
  while (true) {
    // The last probe's output stays until the next one has something to say.
    bool silent = true;
    const auto print = [&](Stream, std::string_view bytes) {
      if (std::exchange(silent, false)) attempt.log.discard();
      attempt.log.write(bytes);
    };
    const auto status = run_script(attempt.guest(), probe, print, attempt.stop).status;
    if (silent) attempt.log.discard();
    if (status == 0) return {};
    pause_for(interval, attempt.stop);
  }
}

}  // namespace vprov::run
