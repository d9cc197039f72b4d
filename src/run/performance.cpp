#include "run/performance.h"

#include <fmt/core.h>

#include "base/deadline.h"
#include "base/digest.h"
#include "base/text.h"
#include "plan/matching.h"
#include "run/shell_command.h"
#include "run/step_log.h"
#include "run/upload.h"
#include "run/workers.h"

namespace vprov::run {
namespace {

constexpr double default_wait_timeout = 60;
constexpr double default_wait_interval = 0.25;
constexpr Seconds pause_before_retry(1);

class Performance {
 public:
  Performance(const Step& step, const Assignment& assignment, Cluster& cluster, Masker& masker, StepLog& log)
      : step_(step), assignment_(assignment), cluster_(cluster), masker_(masker), log_(log) {}

  Files run() {
    for (int retries = step_.retries.value_or(0);; --retries) {
      try {
        return attempt();
      } catch (const Error& error) {
        log_.flush();
        if (retries == 0) throw;
        log_.note(fmt::format("{}; trying again ({} left)", error.problems().front().what, retries));
        pause_for(pause_before_retry, cluster_.outside().stop);
      }
    }
  }

 private:
  bool is_set(const char* option) const { return step_.options.value(option, Json()) == true; }
  Guest& guest() const { return cluster_.guest(assignment_.machine); }

  Files attempt() {
    const bool waiting = step_.type == "wait";
    const auto limit = waiting ? step_.options.value("timeout", step_.timeout.value_or(default_wait_timeout))
                               : step_.timeout;
    const Deadline deadline(limit ? std::optional(Seconds(*limit)) : std::nullopt, cluster_.outside().stop);
    try {
      if (waiting) return wait(deadline.token());
      if (step_.type == "shell") return shell(deadline.token());
      upload(guest(), step_.options.at("source"), step_.options.at("destination"), deadline.token());
      return {};
    } catch (const Cancelled&) {
      if (!deadline.has_passed()) throw;
      throw Error(fmt::format("timed out after {} s", *limit), "If it only needs longer, raise timeout:.");
    }
  }

  Files shell(const std::stop_token& stop) {
    ScriptResult result;
    if (step_.options.contains("inline") || step_.options.contains("path"))
      result = run_and_mask(script(), stop);
    log_.flush();
    if (is_set("reboot")) {
      log_.note("rebooting");
      cluster_.reboot(assignment_.machine);
    } else if (is_set("reset")) {
      guest().reconnect(stop);
    }
    if (result.status != 0) throw Error(fmt::format("the script exited with status {}", result.status));
    return std::move(result.outputs);
  }

  // What a sensitive step prints may hold the secrets that it is about to write, so it is shown afterwards.
  ScriptResult run_and_mask(const GuestScript& script, const std::stop_token& stop) {
    const auto print = [&](std::string_view bytes) { log_.write(bytes); };
    const bool writes = !assignment_.stage.empty() || script.text.find("VPROV_OUT") != std::string::npos;
    if (!plan::is_sensitive(step_) || !writes) return run_script(guest(), script, print, stop);
    log_.hold();
    try {
      auto result = run_script(guest(), script, print, stop);
      for (const auto& [name, bytes] : result.outputs) masker_.add(bytes);
      return result;
    } catch (...) {
      log_.discard();
      log_.note("its output is withheld, because the secrets in it are not known");
      throw;
    }
  }

  Files wait(const std::stop_token& stop) {
    const auto probe = script();
    const Seconds interval(step_.options.value("interval", default_wait_interval));
    log_.hold();
    while (true) {
      // The last attempt's output stays until the next one has something to say.
      bool fresh = true;
      const auto print = [&](std::string_view bytes) {
        if (!bytes.empty() && std::exchange(fresh, false)) log_.discard();
        log_.write(bytes);
      };
      const auto status = run_script(guest(), probe, print, stop).status;
      if (fresh) log_.discard();
      if (status == 0) return {};
      pause_for(interval, stop);
    }
  }

  GuestScript script() const {
    const auto& options = step_.options;
    const auto work = work_folder(assignment_.attempt);
    GuestScript script{
        .attempt = assignment_.attempt,
        .who = options.value("privileged", Json()) == false ? As::user : As::root,
        .text = options.contains("inline") ? options.at("inline").get<std::string>() : download(),
        .path = options.value("upload_path", "/tmp/vagrant-shell"),
        .outputs = assignment_.outputs};
    const auto inputs = options.value("inputs", Json::object());
    for (const auto& input : inputs.items()) script.inputs[input.key()] = plan::text_of(input.value());

    std::map<std::string, std::string> variables{{"VPROV_MACHINE", assignment_.machine},
                                                 {"VPROV_STAGE", assignment_.stage},
                                                 {"VPROV_IN", work + "/in"},
                                                 {"VPROV_OUT", work + "/out"}};
    if (!assignment_.subject.empty()) variables["VPROV_SUBJECT"] = assignment_.subject;
    script.command = shell_command(step_, script.text, script.path, variables);
    return script;
  }

  std::string download() const {
    auto task = cluster_.task(assignment_.machine);
    auto text = cluster_.outside().download(step_.options.at("path"), task);
    for (const auto* algorithm : {"md5", "sha1", "sha256", "sha384", "sha512"}) {
      if (!step_.options.contains(algorithm)) continue;
      const auto actual = hex_digest(text, algorithm);
      if (::strcasecmp(actual.c_str(), step_.options.at(algorithm).get<std::string>().c_str()) == 0) continue;
      throw Error(fmt::format("the downloaded script has the {} checksum {}, not the one in the file",
                              algorithm, actual),
                  "Check the script, and then correct the checksum.");
    }
    return clean_script(std::move(text), step_);
  }

  const Step& step_;
  const Assignment& assignment_;
  Cluster& cluster_;
  Masker& masker_;
  StepLog& log_;
};

}  // namespace

Outcome perform(const Action& action, const Assignment& assignment, Cluster& cluster, Masker& masker) {
  auto& listener = cluster.outside().listener;
  Event event{Event::Kind::started, assignment.machine, assignment.stage, assignment.label};
  const auto start = std::chrono::steady_clock::now();
  listener.on(event);

  Outcome outcome;
  Failure failure{assignment.machine, assignment.stage, assignment.label, action.step.where};
  failure.causes = problems_of([&] {
    for (const auto& secret : action.secrets) masker.add(secret);
    failure.log_file = cluster.store().folder() / assignment.log;
    StepLog log(listener, masker, event, failure.log_file);
    const auto problems = problems_of(
        [&] { outcome.outputs = Performance(action.step, assignment, cluster, masker, log).run(); });
    log.flush();
    failure.last_lines = log.last_lines();
    if (!problems.empty()) throw Error(problems);
  });
  for (auto& cause : failure.causes) cause.what = masker.mask(cause.what);

  outcome.interrupted = !failure.causes.empty() && cluster.outside().stop.stop_requested();
  if (!failure.causes.empty() && !outcome.interrupted) outcome.failure = std::move(failure);
  event.kind = outcome.succeeded() ? Event::Kind::finished : Event::Kind::failed;
  event.took = std::chrono::steady_clock::now() - start;
  listener.on(event);
  return outcome;
}

Outcome perform_hook(const std::vector<Action>& actions, const std::string& kind, Assignment assignment,
                     Cluster& cluster, Masker& masker) {
  Outcome outcome{assignment.outputs};
  const auto whose =
      assignment.subject == assignment.machine ? kind : fmt::format("{} of {}", kind, assignment.subject);
  for (const auto& action : actions) {
    assignment.label = fmt::format("{}: {}", whose, plan::label_of(action.step));
    assignment.attempt = random_hex(8);
    assignment.log =
        Store::log_folder(assignment.subject) /
        fmt::format("{}-{}-{}.log", file_name_for(assignment.stage), kind, action.step.where.line);
    assignment.outputs = outcome.outputs;
    outcome = perform(action, assignment, cluster, masker);
    if (!outcome.succeeded()) break;
    if (action.step.type != "shell") outcome.outputs = assignment.outputs;
  }
  return outcome;
}

void recall_secrets(const Store& store, Masker& masker) {
  std::set<BlobId> secrets;
  for (const auto& [machine, history] : store.histories()) {
    for (const auto& record : history.records) {
      secrets.insert(record.secrets.begin(), record.secrets.end());
      for (const auto& [name, blob] : record.outputs) {
        if (record.sensitive) secrets.insert(blob);
      }
    }
  }
  for (const auto& blob : secrets) masker.add(store.blob(blob));
}

const std::vector<std::string>& step_types() {
  static const std::vector<std::string> types{"shell", "file", "wait"};
  return types;
}

}  // namespace vprov::run
