#pragma once

#include "machines/cluster.h"
#include "steps/resolved_step.h"

// Finds a project's secrets, and hands them to base/masking/secrets.h.
namespace vprov {

// Hides those in the state, which needs no Vagrantfile, and those in the file.
void hide_secrets(const Cluster& cluster);
void hide_secrets(const Project& project);
// Hides those that another process has stored since the call that left `known`.
void hide_new_secrets(const Store& store, std::set<BlobId>& known);

// The `keep` functions also store them if the project is locked, so that they outlast edits and records.
void keep_secrets(const Cluster& cluster);
void keep_secrets(const Project& project, const Store& store);
void keep_inputs_secret(const ResolvedStep& resolved, const Store& store);
// For a sensitive step: its outputs, and what other steps will derive from them.
void keep_outputs_secret(const ResolvedStep& resolved, const std::string& machine, const Files& outputs,
                         const Cluster& cluster);

// Throws if they are too large to be masked in every later run.
void limit_secrets(const Files& outputs);

}  // namespace vprov
