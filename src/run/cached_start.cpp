#include "run/cached_start.h"

#include <fmt/core.h>

#include "base/formats/digest.h"
#include "run/step_job.h"

namespace vprov::run {

void CachedStart::around_boot(plan::MachineIndex machine, const std::function<void()>& boot) {
  const auto& step_order = records_.step_order();
  const auto& request = dirty_check_.request();
  const auto& spec = step_order.machine(machine).spec;
  auto& state = cluster_.registry().at(spec.name);
  const bool is_new = !state.exists();
  auto* images = cluster_.provider(spec.provider).stage_images();
  if (is_new) state.instance.image.reset();
  if (images == nullptr || !(is_new || request.caching == plan::Caching::refresh)) return boot();
  auto layers = cache::layers_of(step_order, machine, *images, request.uses_cache());
  std::erase_if(layers, [&](const cache::Layer& layer) {
    return !request.until.empty() && !layer.steps.empty() &&
           step_order.index_of(*step_order.at(layer.steps.back()).stage) >
               step_order.index_of(step_order.names().stage({request.until}));
  });
  if (layers.empty()) return boot();

  auto task = cluster_.task(spec.name);
  const Instance wanted{.spec = spec, .box = state.instance.box};
  const auto base = images->obtain_base(wanted, task);
  const cache::Entry* top = nullptr;
  Logs logs;
  for (const auto& layer : layers) {
    const auto obtained = obtain(layer, wanted, base, top);
    top = &obtained.entry;
    if (is_new) record(obtained, logs);
  }
  if (is_new) {
    // Before the machine exists, so that no crash makes the steps run again in it. Until then they do not
    // count.
    records_.store(machine);
    state.instance.image = top->image;
  }
  boot();
  for (const auto& [copy, log] : logs) {
    make_private_folder(copy.parent_path());
    fs::copy_file(log, copy, fs::copy_options::overwrite_existing);
  }
}

CachedStart::Obtained CachedStart::obtain(const cache::Layer& layer, const Instance& machine,
                                          const ImageBase& base, const cache::Entry* parent) {
  auto& inputs = records_.inputs();
  auto lock = records_.lock();
  auto fingerprints = reader_.fingerprints(layer, records_.values(), inputs);
  auto recipe = reader_.read(layer, records_.values(), inputs.files());
  lock.unlock();
  reader_.complete(recipe, inputs.files());
  cache::work_out_key(recipe, fingerprints, base, parent,
                      *cluster_.provider(machine.spec.provider).stage_images());

  const auto check_unchanged = [&] {
    const auto again = records_.lock();
    inputs.files().forget_listings();
    if (reader_.fingerprints(layer, records_.values(), inputs) == fingerprints) return;
    throw Error(
        layer.where,
        fmt::format("the files of the stage '{}' changed while it ran, so its image is not kept", layer.name),
        "Run the command again.");
  };
  const auto& entry = supplier_.obtain({recipe, base, parent, machine, check_unchanged});
  return {entry, std::move(recipe), std::move(fingerprints)};
}

void CachedStart::record(const Obtained& obtained, Logs& logs) {
  const auto& [entry, recipe, fingerprints] = obtained;
  const auto& store = cluster_.store();
  for (std::size_t index = 0; const auto id : recipe.layer.steps) {
    const auto& resolved = recipe.steps[index];
    const StepContext context{.machine = records_.step_order().name(id.machine),
                              .stage = resolved.step.stage,
                              .attempt = random_hex(8)};
    const auto log = log_for(context);
    if (fs::exists(entry.log_of(index))) logs[store.folder() / log] = entry.log_of(index);
    auto outputs = store_outputs(entry.outputs_of(index), store);
    auto fingerprint = fingerprints[index];
    if (!plan::download_key(resolved.step).empty())
      fingerprint[plan::download_part] = hex_digest(resolved.step.as<Script>()->text.value_or(""));

    const auto lock = records_.lock();
    records_.begin(id, {fingerprint, context.attempt, log});
    records_.succeed(id, {fingerprint, std::move(outputs), {}, resolved.reads});
    dirty_check_.note_cached(id);
    ++index;
  }
}

}  // namespace vprov::run
