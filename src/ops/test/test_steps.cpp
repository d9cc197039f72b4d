#include "ops/test/test_steps.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/text.h"
#include "base/workers.h"
#include "machines/observe.h"
#include "run/unrecorded.h"

namespace vprov::ops {
namespace {

struct TestStep {
  const Step* step;
  std::vector<const Machine*> machines;
};

// The machines' own lists as one: the step that is written first goes first, as far as each list allows.
std::vector<TestStep> steps_of(const Test& test, const Project& project) {
  std::vector<std::deque<const Step*>> lists(project.machines.size());
  std::set<std::pair<int, plan::MachineIndex>> heads;
  for (plan::MachineIndex machine = 0; machine < lists.size(); ++machine) {
    for (const auto& block : project.machines[machine].tests) {
      for (const auto& step : block.steps) {
        if (block.stage == test.name && step.run != Step::Run::never) lists[machine].push_back(&step);
      }
    }
    if (!lists[machine].empty()) heads.emplace(lists[machine].front()->written, machine);
  }

  std::vector<TestStep> steps;
  while (!heads.empty()) {
    auto& next = steps.emplace_back(TestStep{lists[heads.begin()->second].front()});
    std::vector<plan::MachineIndex> taken;
    while (!heads.empty() && heads.begin()->first == next.step->written)
      taken.push_back(heads.extract(heads.begin()).value().second);
    for (const auto machine : taken) {
      next.machines.push_back(&project.machines[machine]);
      lists[machine].pop_front();
      if (!lists[machine].empty()) heads.emplace(lists[machine].front()->written, machine);
    }
  }
  return steps;
}

// With these, `vprov` in a script is this program, at work on this project.
std::map<std::string, std::string> variables_for_commands(Session& session, const ProjectLock::Loan& loan) {
  const auto& store = session.store();
  const auto programs = test_folder(store) / "bin";
  make_private_folder(programs);
  fs::remove(programs / "vprov");
  fs::create_symlink(fs::read_symlink("/proc/self/exe"), programs / "vprov");
  std::map<std::string, std::string> variables{
      {ProjectLock::variable, loan.token()},
      {"PATH", programs.string() + ":" + environment("PATH").value_or("/usr/bin:/bin")}};
  // They may be relative, and the script starts in another folder.
  if (environment("VAGRANT_CWD")) variables["VAGRANT_CWD"] = store.root();
  if (environment("VAGRANT_DOTFILE_PATH")) variables["VAGRANT_DOTFILE_PATH"] = store.dotfolder().path();
  if (!session.options().provider.empty()) variables["VAGRANT_DEFAULT_PROVIDER"] = session.options().provider;
  return variables;
}

class TestSteps {
 public:
  TestSteps(Session& session, const Test& test, std::size_t jobs, TestRecord record)
      : session_(session), cluster_(session.cluster()), test_(test), jobs_(jobs), record_(std::move(record)) {
    if (test.timeout) timeout_.emplace(*test.timeout, cluster_.services().stop);
  }

  void run() {
    const auto steps = steps_of(test_, session_.project());
    if (steps.empty()) throw Error(test_.where, "it holds no step", "Add a provisioner.");
    for (const auto& step : steps) {
      run_step(step);
      const Summary summary{failures_, cluster_.services().stop.stop_requested()};
      if (!summary.succeeded()) throw StepsFailed{summary};
    }
  }

 private:
  void run_step(const TestStep& written) {
    auto step = *written.step;
    if (!step.timeout) step.timeout = test_.timeout;  // So that a wait may take all of the test's time.
    machines::observe(cluster_);
    auto contexts = contexts_for(written);
    record_.scripts.clear();
    for (const auto& [machine, context] : contexts)
      record_.scripts.push_back({machine, step.type, context.attempt});
    store_test_record(session_.store(), record_);
    if (step.kind != Step::Kind::host) return run_on_machines(step, contexts);

    cluster_.reload();  // The script's commands make their own connections.
    {
      const ProjectLock::Loan loan(session_.store().project_lock());
      contexts.begin()->second.variables = variables_for_commands(session_, loan);
      run_on_machines(step, contexts);
    }
    session_.catch_up();
  }

  std::map<std::string, StepContext> contexts_for(const TestStep& written) {
    // As in a stage, an `autostart: false` machine that is down is left out. But a step has to run somewhere.
    std::vector<std::string> names;
    for (const auto* machine : written.machines) {
      if (machine->autostart || session_.registry().is_running(machine->spec.name))
        names.push_back(machine->spec.name);
    }
    if (names.empty()) names = {written.machines.front()->spec.name};

    ++number_;
    std::map<std::string, StepContext> contexts;
    for (const auto& name : names) {
      auto& context = contexts[name] = {
          .machine = name,
          .stage = test_.name,
          .label = plan::label_of(*written.step),
          .attempt = random_hex(8),
          .log = log_folder_of(test_) / fmt::format("{:03}-{}.log", number_, file_name_for(name)),
          .outputs = outputs_[name],
          .shared_timeout = timeout_ ? &*timeout_ : nullptr};
      if (written.step->sharing == Step::Sharing::one_run_for_all) context.machines = names;
      if (written.step->sharing != Step::Sharing::none) break;
    }
    return contexts;
  }

  void run_on_machines(const Step& step, const std::map<std::string, StepContext>& contexts) {
    run::CurrentValues values(session_.project(), cluster_);
    std::vector<std::string> names;
    std::map<std::string, StepResult> results;
    for (const auto& [machine, context] : contexts) results[names.emplace_back(machine)] = {};
    const auto run_on = [&](const std::string& name) {
      results.at(name) = run::run_unrecorded({&step}, contexts.at(name), values.records, cluster_);
    };
    for_each_machine(names, run_on, step.is_wait() ? most_at_once : jobs_);
    for (auto& [machine, result] : results) {
      if (result.failure) failures_.push_back(std::move(*result.failure));
      if (step.writes_outputs()) outputs_[machine] = std::move(result.outputs);
    }
  }

  Session& session_;
  Cluster& cluster_;
  const Test& test_;
  std::size_t jobs_;
  TestRecord record_;
  std::optional<SharedTimeout> timeout_;
  int number_ = 0;
  std::map<std::string, Files> outputs_;  // By machine: what its next step finds in $VPROV_OUT.
  std::vector<Failure> failures_;
};

}  // namespace

fs::path log_folder_of(const Test& test) {
  constexpr std::size_t longest = 200;
  auto name = file_name_for(test.name);
  if (name.size() > longest) name = name.substr(0, longest) + "-" + hex_digest(test.name).substr(0, 8);
  return Store::test_log_folder() / name;
}

bool is_test_log_of(const fs::path& log, const std::string& machine) {
  const std::string name = log.stem();
  return name.substr(name.find('-') + 1) == file_name_for(machine);
}

void run_test_steps(Session& session, const Test& test, std::size_t jobs, TestRecord record) {
  TestSteps(session, test, jobs, std::move(record)).run();
}

}  // namespace vprov::ops
