#include "cache/build/scratch.h"

#include "base/formats/digest.h"
#include "machines/addresses.h"
#include "machines/life_cycle.h"
#include "machines/observe.h"
#include "steps/execute.h"

namespace vprov::cache {
namespace {

constexpr const char* what_scratch_lacks =
    "The cached stage ran in a scratch machine, which has no machine's name, address, peers or extra disks, "
    "and whose synced folders hold only copies of what watch: names.\n"
    "  If the step needs files, add them to watch:. If it needs the rest, move it to a later stage without "
    "cache:.";

// A step is not told its stage, whose name is no part of the key.
class ScratchListener : public Listener {
 public:
  ScratchListener(Listener& listener, std::string stage) : listener_(listener), stage_(std::move(stage)) {}

  void on(const Event& event) override {
    auto shown = event;
    shown.machine = scratch_label;
    shown.stage = stage_;
    listener_.on(shown);
  }

 private:
  Listener& listener_;
  std::string stage_;
};

Services with(const Services& services, Listener& listener, std::stop_token stop) {
  return {listener,        std::move(stop),  services.load_provider,
          services.derive, services.runtime, services.download};
}

}  // namespace

Store scratch_store(const Entry& entry) {
  return Store::apart(entry.scratch_folder(), entry.image.id, entry.project);
}

std::optional<Failure> build_in_scratch(const Recipe& recipe, const Instance& start, Entry& draft,
                                        const Services& services) {
  auto store = scratch_store(draft);
  ScratchListener listener(services.listener, recipe.layer.name);
  Cluster cluster(store, with(services, listener, services.stop));
  const auto& name = recipe.layer.scratch.name;
  auto task = cluster.task(name);

  machines::reserve_addresses(cluster, {&recipe.layer.scratch});
  auto& instance = cluster.registry().at(name).instance;
  instance.box = start.box;
  instance.image = start.image;
  machines::boot(cluster, name);
  put_copies(cluster.guest(name), recipe.folders, store.folder() / "copies", task);

  for (std::size_t index = 0; index < recipe.steps.size(); ++index) {
    const auto& resolved = recipe.steps[index];
    const StepContext context{.machine = name,
                              .label = plan::label_of(resolved.step),
                              .attempt = random_hex(8),
                              .log = draft.log_of(index)};
    auto result = execute(resolved, context, cluster);
    if (result.interrupted) throw Cancelled();
    if (result.failure) {
      auto& hint = result.failure->causes.back().hint;
      if (!recipe.layer.set_up) hint += (hint.empty() ? "" : "\n  ") + std::string(what_scratch_lacks);
      return result.failure;
    }
    draft.save_outputs(index, result.outputs);
  }

  take_copies_away(cluster.guest(name), recipe.folders, task);
  cluster.disconnect(name);
  task.say("saving the image");
  draft.size = cluster.provider_of(name).stage_images()->save(instance, draft.image, task);
  return std::nullopt;
}

void destroy_scratch(const Entry& entry, const Services& services) {
  auto store = scratch_store(entry);
  if (!fs::exists(store.folder())) return;
  ScratchListener listener(services.listener, entry.stage);
  Cluster cluster(store, with(services, listener, {}));
  machines::observe(cluster);  // Throws if it is on another engine, where it would be forgotten.
  for (const auto& name : cluster.registry().existing()) machines::destroy(cluster, name);
  machines::collect_garbage(cluster);
  fs::remove_all(store.folder());
}

}  // namespace vprov::cache
