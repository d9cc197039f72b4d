#include "ops/guest/exec.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "machines/folder_rounds.h"
#include "machines/observe.h"
#include "ops/guest/shared_input.h"
#include "script/guest_script.h"
#include "script/shell_command.h"
#include "steps/step_log.h"

namespace vprov::ops {
namespace {

void exec_on(const std::string& machine, const ExecOptions& options, const Fd& input, Cluster& cluster,
             const std::stop_token& stop) {
  machines::require_running(cluster, machine);
  const GuestScript script{.attempt = random_hex(8),
                           .who = options.who,
                           .text = options.command,
                           .command = shell_command({}, options.command, {{"VPROV_MACHINE", machine}}),
                           .input_fd = input.get(),
                           .has_folders = false};
  StepLog log(cluster.services().listener, {.machine = machine}, {});
  const auto print = [&](Stream, std::string_view bytes) { log.write(bytes); };
  const int status = run_script(cluster.guest(machine), script, print, stop).status;
  log.flush();
  if (status != 0) throw Error(fmt::format("the command exited with status {}", status));
}

void exec_at_once(const std::vector<std::string>& names, const ExecOptions& options, Cluster& cluster,
                  const std::stop_token& stop) {
  std::optional<SharedInput> input;
  if (options.passes_input) input.emplace(names.size());
  const auto work = [&](const std::string& name) {
    const auto own_input = input ? input->take(std::ranges::find(names, name) - names.begin()) : Fd();
    exec_on(name, options, own_input, cluster, stop);
  };
  // The input waits for every machine, so then none may wait for its turn.
  for_each_machine(names, work, input ? names.size() : most_at_once);
}

void exec_in_batches(const std::vector<std::string>& names, const ExecOptions& options, Cluster& cluster,
                     const std::stop_token& stop) {
  std::optional<RecordedInput> input;
  if (options.passes_input) input.emplace();
  const auto exec_in_turn = [&](const std::string& name) {
    const auto replay = input ? input->replay() : RecordedInput::Replay{};
    exec_on(name, options, replay.fd, cluster, stop);
    if (input) input->check();
  };

  Findings findings;
  Workers workers;
  auto next = names.begin();
  do {
    while (next != names.end() && workers.busy() < *options.batch && findings.errors().empty()) {
      workers.launch([&, name = *next++]() -> Workers::Conclusion {
        return [&, name, problems = problems_of([&] { exec_in_turn(name); })] {
          for (const auto& [what, where, hint] : problems)
            findings.error({fmt::format("{}: {}", name, what), where, hint});
        };
      });
    }
  } while (workers.conclude_one());
  if (next != names.end())
    findings.error(Problem{"so the command has not run on " + join({next, names.end()})});
  findings.throw_errors();
}

}  // namespace

void exec(Session& session, const ExecOptions& options) {
  auto names = select(session, options.machines);
  if (options.machines.empty())
    std::erase_if(names, [&](const auto& name) { return !session.registry().exists(name); });
  if (names.empty()) throw Error("no machine has been created", "Run: vprov up");
  auto& cluster = session.cluster();
  machines::observe(cluster);
  session.frontend().machines_chosen(names);
  session.listen_for_interrupts();

  const std::stop_source stop;
  const std::stop_callback on_interrupt(cluster.services().stop, [&] { stop.request_stop(); });
  const std::stop_callback on_cancel(options.cancel, [&] { stop.request_stop(); });
  try {
    machines::with_folders_in_sync(cluster, names, machines::OnSyncFailure::warn, [&] {
      (options.batch ? exec_in_batches : exec_at_once)(names, options, cluster, stop.get_token());
    });
  } catch (const Error&) {
    if (stop.stop_requested()) throw Cancelled();
    throw;
  }
}

}  // namespace vprov::ops
