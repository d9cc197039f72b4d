#pragma once

#include "run/action.h"
#include "run/cluster.h"
#include "run/masker.h"

// For workers. The `perform` functions throw only what `store` throws.
namespace vprov::run {

// Runs an action to its end, with its retries and its timeout, and reports it.
// `store` gets the outcome first, so that a crash cannot lose what has been reported.
Outcome perform(const Action& action, const Assignment& assignment, Cluster& cluster, Masker& masker,
                const std::function<void(const Outcome&)>& store = {});

// Runs a hook's actions in turn, each starting with the outputs of the one before, until one fails.
Outcome perform_hook(const std::vector<Action>& actions, const std::string& kind, Assignment assignment,
                     Cluster& cluster, Masker& masker);

// Runs the triggers for `event` in turn, until one fails. `machine` is empty for those around a command.
Outcome perform_triggers(const std::vector<Trigger>& triggers, const std::string& event,
                         const std::string& machine, Cluster& cluster, Masker& masker);
bool has_triggers(const std::vector<Trigger>& triggers, const std::string& event);

// Tells the masker of the secrets that stand in the file, and of every stored one.
void note_secrets(const Project& project, Masker& masker);
void recall_secrets(const Cluster& cluster, Masker& masker);

}  // namespace vprov::run
