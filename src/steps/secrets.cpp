#include "steps/secrets.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/masking/secrets.h"
#include "base/workers.h"
#include "plan/values.h"
#include "state/secret_list.h"
#include "steps/expansions.h"

namespace vprov {
namespace {

void hide_all(const Secrets& secrets) {
  for (const auto& secret : secrets.listed) {
    hide(secret, Secrecy::listed);
    // It may stand in any step's `env:` or script.
    for (const auto& form : expanded_forms(secret)) hide(form);
  }
  for (const auto& secret : secrets.values) hide(secret);
}

void keep_all(const Secrets& secrets, const Store& store) {
  hide_all(secrets);
  if (store.is_locked()) add_to_secret_list(store, secrets);
}

void find_passwords(const MachineSpec& spec, Secrets& secrets) {
  for (const auto* settings : {&spec.ssh, &spec.settings_for("docker")}) {
    const auto* password = settings->find("password");
    // That of every public box is no secret, and is part of many paths.
    if (password != nullptr && password->value != "vagrant") secrets.values.insert(text_of(password->value));
  }
}

// What references give is in ResolvedStep::secrets.
void find_in_step(const Step& step, Secrets& secrets) {
  if (!step.sensitive) return;
  const auto& options = step.options.contains("settings") ? step.options.at("settings") : step.options;
  for (const std::string name : {"env", "args", "inputs"}) {
    const auto option = options.find(name);
    if (option == options.end() || reference_in(*option)) continue;
    for (const auto& entry : *option) {
      if (entry.is_null() || !references_in(entry).empty() || (entry.is_object() && name != "inputs"))
        continue;
      const auto text = text_of(entry);
      secrets.values.insert(text);
      if (name == "inputs" || entry.is_structured()) continue;
      secrets.values.merge(expanded_forms(text));
      if (option->is_string()) secrets.values.merge(shell_words(text));
    }
  }
}

Secrets secrets_in(const Project& project) {
  Secrets secrets{.listed = {project.sensitive.begin(), project.sensitive.end()}};
  for (const auto& trigger : project.triggers) find_in_step(trigger.step, secrets);
  for (const auto& machine : project.machines) {
    find_passwords(machine.spec, secrets);
    for (const auto& step : machine.steps) find_in_step(step, secrets);
    for (const auto& trigger : machine.triggers) find_in_step(trigger.step, secrets);
    for (const auto* hooks : {&machine.on_error, &machine.on_destroy, &machine.tests}) {
      for (const auto& hook : *hooks) {
        for (const auto& step : hook.steps) find_in_step(step, secrets);
      }
    }
  }
  return secrets;
}

// Damage is reported by whatever needs the damaged file. It must not stand in the way of `destroy`.
Secrets secrets_in(const Cluster& cluster) {
  const auto& store = cluster.store();
  Secrets secrets;
  problems_of([&] { secrets = read_secret_list(store); });
  for (const auto* machine : cluster.registry().all()) {
    const auto& spec = machine->instance.spec;
    find_passwords(spec, secrets);
    // Where 0.2.0 stored config.vagrant.sensitive.
    problems_of([&] {
      for (const auto& secret : spec.vm.texts("sensitive")) secrets.listed.insert(secret);
    });
  }
  Histories histories;
  problems_of([&] { histories = store.histories().all(); });
  std::set<BlobId> blobs;
  for (const auto& [machine, history] : histories) {
    for (const auto& record : history.records) {
      blobs.insert(record.secrets.begin(), record.secrets.end());
      for (const auto& [name, blob] : record.outputs) {
        if (record.sensitive) blobs.insert(blob);
      }
    }
  }
  for (const auto& blob : blobs) problems_of([&] { secrets.values.insert(store.blob(blob).str()); });
  return secrets;
}

}  // namespace

void hide_secrets(const Cluster& cluster) {
  hide_all(secrets_in(cluster));
}

void hide_secrets(const Project& project) {
  hide_all(secrets_in(project));
}

void hide_new_secrets(const Store& store, std::set<BlobId>& known) {
  problems_of([&] {
    const auto stored = secret_list_blobs(store);
    if (std::exchange(known, stored) != stored) hide_all(read_secret_list(store));
  });
}

void keep_secrets(const Cluster& cluster) {
  keep_all(secrets_in(cluster), cluster.store());
}

void keep_secrets(const Project& project, const Store& store) {
  keep_all(secrets_in(project), store);
}

void keep_inputs_secret(const ResolvedStep& resolved, const Store& store) {
  Secrets secrets{.values = {resolved.secrets.begin(), resolved.secrets.end()}};
  find_in_step(resolved.step, secrets);
  keep_all(secrets, store);
}

void keep_outputs_secret(const ResolvedStep& resolved, const std::string& machine, const Files& outputs,
                         const Cluster& cluster) {
  Secrets secrets;
  for (const auto& [name, content] : outputs) secrets.values.insert(content.str());
  keep_all(std::exchange(secrets, {}), cluster.store());  // Before an `apply` block can print them.
  for (const auto& taker : resolved.takers) {
    const auto& reference = taker.second;
    if (!outputs.contains(reference.file)) continue;
    // What goes wrong here is for the step that reads the value to report.
    problems_of([&] {
      auto source = plan::parse_output(reference, machine, outputs.at(reference.file).str());
      if (reference.kind == Reference::Kind::outputs) source = Json::object({{machine, source}});
      for (const auto& value : cluster.services().derive(taker.first, source)) {
        secrets.values.insert(text_of(value));
      }
    });
  }
  keep_all(secrets, cluster.store());
}

void limit_secrets(const Files& outputs) {
  constexpr std::size_t most_bytes = 16 << 20;
  std::size_t total = 0;
  for (const auto& [name, content] : outputs) total += content.size();
  if (total <= most_bytes) return;
  throw Error(fmt::format("the sensitive step left more than {} MiB in $VPROV_OUT", most_bytes >> 20),
              "Write what is not secret in a step of its own.");
}

}  // namespace vprov
