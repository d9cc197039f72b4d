#include "script/host_guest.h"
#include "steps/script_step.h"
#include "steps/secrets.h"
#include "steps/types/types.h"

namespace vprov {
namespace {

// A test's script may run vprov, whose steps make secrets that this process has yet to hear of.
class WorkstationOfTest : public HostGuest {
 public:
  explicit WorkstationOfTest(const Store& store) : HostGuest(store.root()), store_(store) {}

  int execute(const std::string& script, As who, const Streams& streams) override {
    const auto take = [&](Stream stream, std::string_view bytes) {
      hide_new_secrets(store_, known_);
      if (streams.output) streams.output(stream, bytes);
    };
    return HostGuest::execute(script, who, {streams.input, take, streams.stop});
  }

 private:
  const Store& store_;
  std::set<BlobId> known_;
};

class HostStep : public StepType {
 public:
  AttemptResult attempt(const Attempt& attempt) const override {
    const auto& store = attempt.cluster.store();
    const auto workstation = attempt.context.variables.contains(ProjectLock::variable)
                                 ? std::make_unique<WorkstationOfTest>(store)
                                 : std::make_unique<HostGuest>(store.root());
    auto script = script_for(attempt.step, attempt);
    script.site = Site::workstation;
    script.upload_path.clear();
    return run_and_log(*workstation, script, attempt);
  }

  void end(const std::string& attempt, Latecomer /*latecomer*/, const std::string& /*machine*/,
           Cluster& /*cluster*/) const override {
    end_host_script(attempt);
  }
};

}  // namespace

std::unique_ptr<StepType> host_type() {
  return std::make_unique<HostStep>();
}

}  // namespace vprov
