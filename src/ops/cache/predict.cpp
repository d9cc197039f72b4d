#include "ops/cache/predict.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/formats/digest.h"
#include "base/workers.h"
#include "box/box.h"
#include "cache/recipe_reader.h"
#include "cache/supplier.h"
#include "plan/changes/fingerprint.h"

namespace vprov::ops {
namespace {

// Also knows the outputs of the hits, which are not stored with the project yet.
class InputsWithHits : public run::ProjectInputs {
 public:
  using ProjectInputs::ProjectInputs;

  std::map<std::string, BlobId> add(const Files& outputs) {
    std::map<std::string, BlobId> ids;
    for (const auto& [name, content] : outputs) blobs_[ids[name] = content.digest()] = content;
    return ids;
  }

  Content blob(const BlobId& id, const std::function<void(const Content&)>& meanwhile) override {
    if (!blobs_.contains(id)) return ProjectInputs::blob(id, meanwhile);
    if (meanwhile) meanwhile(blobs_.at(id));
    return blobs_.at(id);
  }

 private:
  std::map<BlobId, Content> blobs_;
};

class CachePredictor {
 public:
  CachePredictor(Session& session, run::Plan& plan, const std::vector<plan::StepId>& writers)
      : cluster_(session.cluster()),
        step_order_(plan.step_order),
        records_(plan.records.all()),
        inputs_(cluster_),
        values_(step_order_, records_, inputs_),
        reader_(step_order_, cluster_) {
    for (const auto writer : writers) values_.mark_unknown(writer);
  }

  void add(plan::MachineIndex machine, std::vector<CacheLookup>& all) {
    const auto& spec = step_order_.machine(machine).spec;
    auto* images = cluster_.provider(spec.provider).stage_images();
    if (images == nullptr) return;
    std::optional<ImageBase> base;
    std::optional<cache::Entry> parent;
    std::string obstacle;
    bool missed = false;
    for (const auto& layer : cache::layers_of(step_order_, machine, *images, true)) {
      auto& lookup =
          all.emplace_back(CacheLookup{machine, layer.name, layer.steps, {}, {}, obstacle, missed});
      if (!obstacle.empty()) continue;
      const auto problems = problems_of([&] {
        if (!base) base = base_of(spec, *images);
        look_up(lookup, layer, *base, parent ? &*parent : nullptr, *images);
      });
      if (!problems.empty()) lookup.why_not = problems.front().what;
      parent = lookup.hit;
      missed = !parent && !lookup.key.empty();
      if (!parent) obstacle = missed ? fmt::format("'{}' is built first", layer.name) : lookup.why_not;
    }
  }

 private:
  ImageBase base_of(const MachineSpec& spec, StageImages& images) {
    Instance machine{spec};
    auto task = cluster_.task(spec.name);
    if (cluster_.provider(spec.provider).traits(spec).needs_box) {
      machine.box = box::find(spec.vm, cluster_.store().root(), task);
    }
    if (auto base = images.find_base(machine)) return std::move(*base);
    throw Error("its base has yet to be fetched or built");
  }

  void look_up(CacheLookup& lookup, const cache::Layer& layer, const ImageBase& base,
               const cache::Entry* parent, StageImages& images) {
    const auto fingerprints = reader_.fingerprints(layer, values_, inputs_);
    for (const auto& fingerprint : fingerprints) {
      for (const auto& [part, digest] : fingerprint) {
        if (digest == plan::unknown_part) throw Error(plan::name_of_part(part) + " is not known yet");
      }
    }
    auto recipe = reader_.read(layer, values_, inputs_.files());
    reader_.complete(recipe, inputs_.files());
    cache::work_out_key(recipe, fingerprints, base, parent, images);
    lookup.key = recipe.key;
    const auto [known, is_new] = found_.try_emplace(recipe.key + base.image.place);
    auto& [hit, why_not] = known->second;
    if (is_new) hit = cache::find_entry(recipe.key, base, parent, images);
    if (is_new && !hit) why_not = cache::reason_for_miss(recipe, cache::read_entries());
    lookup.hit = hit;
    lookup.why_not = why_not;

    for (std::size_t index = 0; const auto id : layer.steps) {
      if (hit) {
        records_[id.machine].begin(id.position, {fingerprints[index], "cached"});
        records_[id.machine].succeed(id.position, {fingerprints[index], inputs_.add(hit->outputs_of(index))});
      } else {
        values_.mark_unknown(id);
      }
      ++index;
    }
    if (!layer.steps.empty()) values_.forget(*step_order_.at(layer.steps.back()).stage);
  }

  Cluster& cluster_;
  const plan::StepOrder& step_order_;
  plan::RecordsByMachine records_;
  InputsWithHits inputs_;
  plan::Values values_;
  cache::RecipeReader reader_;
  std::map<std::string, std::pair<std::optional<cache::Entry>, std::string>> found_;
};

}  // namespace

std::vector<CacheLookup> look_up_in_cache(Session& session, run::Plan& plan,
                                          const std::vector<plan::MachineIndex>& machines,
                                          const std::vector<plan::StepId>& writers) {
  std::vector<CacheLookup> lookups;
  if (machines.empty()) return lookups;
  CachePredictor predictor(session, plan, writers);
  for (const auto machine : machines) predictor.add(machine, lookups);
  return lookups;
}

std::vector<plan::Prediction> predict(Session& session, run::Plan& plan) {
  using Runs = plan::Prediction::Runs;
  auto predictions = plan.dry_run();
  if (!plan.request.uses_cache()) return predictions;
  std::vector<plan::MachineIndex> machines;
  std::vector<plan::StepId> writers;
  for (plan::NodeId id = 0; id < predictions.size(); ++id) {
    if (predictions[id].runs == Runs::no) continue;
    const auto& node = plan.graph.nodes[id];
    const bool is_new = !plan.request.created.contains(plan.step_order.name(node.at.machine));
    if (node.kind == plan::Node::Kind::step) {
      if (!is_new || node.stage == nullptr || !node.stage->cache) writers.push_back(node.at);
    } else if (is_new && !plan::cached_stages_of(plan.step_order, node.at.machine).empty()) {
      machines.push_back(node.at.machine);
    }
  }

  const bool refreshes = plan.request.caching == plan::Caching::refresh;
  std::set<std::string> built;
  for (const auto& lookup : look_up_in_cache(session, plan, machines, writers)) {
    plan::Prediction prediction{Runs::certainly, "cache miss: " + lookup.why_not, "miss"};
    if (refreshes) {
      prediction.reason = "cache miss: a refresh is asked for";
    } else if (lookup.hit) {
      prediction = {Runs::no, "cache hit, built " + cache::age_in_words(lookup.hit->built), "hit"};
    } else if (lookup.key.empty() && !lookup.follows_miss) {
      prediction = {Runs::possibly, "the cache cannot tell: " + lookup.why_not, "unknown"};
    }
    if (prediction.runs == Runs::certainly && !lookup.key.empty() && !built.insert(lookup.key).second) {
      prediction.runs = Runs::no;
      prediction.reason += "; one build serves all";
    }
    for (const auto step : lookup.steps) predictions[plan.graph.node_of(step)] = prediction;
  }
  return predictions;
}

}  // namespace vprov::ops
