#include "engine/guest_tracker.h"

#include "base/deadline.h"
#include "base/workers.h"
#include "engine/container_state.h"
#include "engine/storage/etc_files.h"
#include "engine/systemd.h"
#include "sdk/silent_task.h"

namespace vprov::docker {

struct GuestTracker::Tracked {
  std::shared_ptr<Engine> engine;
  Instance machine;
  Container container;
  std::unique_ptr<Guest> guest;
  std::mutex mutex;
  bool used = false;

  void before_script(const std::stop_token& stop) {
    const std::scoped_lock lock(mutex);
    if (!used && observed_as(machine, container).restarted) {
      const auto details = engine->inspect(container.path() + "/json");
      SilentTask task(stop);  // A script's output is its own.
      if (EtcFiles(machine, container, details).update(*guest, false, stop)) {
        await_systemd(machine, details, *guest, task);
      }
    }
    used = true;
  }

  void note_edits(const std::stop_token& stop) const {
    const auto details = engine->inspect(container.path() + "/json");
    if (text_at(details, "/State/Status") != "running") return;
    EtcFiles(machine, container, details).update(*guest, false, stop);
  }
};

class GuestTracker::Handle : public Guest {
 public:
  explicit Handle(std::shared_ptr<Tracked> tracked) : tracked_(std::move(tracked)) {}

  int execute(const std::string& script, As who, const Streams& streams) override {
    tracked_->before_script(streams.stop);
    const auto breaks = tracked_->engine->breaks();
    try {
      return tracked_->guest->execute(script, who, streams);
    } catch (const Error&) {
      tracked_->engine->require_no_break_since(
          breaks);  // A login to the guest goes with the one to its host.
      throw;
    }
  }

  int attach(const std::optional<std::string>& command, Terminal terminal,
             const std::vector<std::string>& extra) override {
    return tracked_->guest->attach(command, terminal, extra);
  }

  std::string shell() const override { return tracked_->guest->shell(); }
  void reconnect(const std::stop_token& stop) override { tracked_->guest->reconnect(stop); }

 private:
  std::shared_ptr<Tracked> tracked_;
};

// After a failure the edits are still in the container, where its next start finds them.
GuestTracker::~GuestTracker() {
  std::vector<std::string> names;
  for (const auto& [name, tracked] : tracked_) {
    if (tracked->used) names.push_back(name);
  }
  if (names.empty()) return;
  // One for all, since each takes a thread.
  const Deadline deadline(Seconds(10 + static_cast<double>(names.size()) / 10), {});
  problems_of([&] {
    for_each_machine(names,
                     [&](const std::string& name) { tracked_.at(name)->note_edits(deadline.token()); });
  });
}

std::unique_ptr<Guest> GuestTracker::track(const Instance& machine, const Container& container,
                                           std::unique_ptr<Guest> guest) {
  auto tracked = std::make_shared<Tracked>();
  tracked->engine = engine_;
  tracked->machine = machine;
  tracked->container = container;
  tracked->guest = std::move(guest);
  const std::scoped_lock lock(mutex_);
  return std::make_unique<Handle>(tracked_[machine.spec.name] = std::move(tracked));
}

void GuestTracker::forget(const Instance& machine) {
  const std::scoped_lock lock(mutex_);
  tracked_.erase(machine.spec.name);
}

}  // namespace vprov::docker
