#include <fmt/core.h>

#include "base/output.h"
#include "base/text.h"
#include "box/remove.h"
#include "cli/commands/box.h"
#include "cli/console.h"
#include "state/store.h"
#include "ui/console_task.h"

namespace vprov::cli {
namespace {

int run_box_remove(const Arguments& arguments) {
  const auto option = [&](const char* name) { return arguments.value(name).value_or(""); };
  // Vagrant's older form is `box remove NAME PROVIDER`.
  const box::RemoveOptions options{
      .name = arguments.words.front(),
      .versions = box::Constraint::parse(option("box-version")),
      .provider = arguments.words.size() == 2 ? arguments.words.back() : option("provider"),
      .architecture = architecture_named(option("architecture")),
      .all = arguments.flag("all"),
      .all_providers = arguments.flag("all-providers"),
      .all_architectures = arguments.flag("all-architectures")};
  ui::ConsoleTask task(output_options(arguments));
  const auto removed = box::remove_boxes(options, images_in_use(task), task);
  for (const auto& stored : removed.boxes) print("Removed the box {}\n", stored.str());
  if (removed.vagrant_keeps_one) print("Vagrant's store keeps its own box of this name.\n");
  return 0;
}

int run_box_prune(const Arguments& arguments) {
  using Outcome = box::Pruned::Outcome;
  const box::PruneOptions options{
      .name = arguments.value("name").value_or(""),
      .provider = arguments.value("provider").value_or(""),
      .dry_run = arguments.flag("dry-run"),
      .keep_in_use = !arguments.flag("force") || arguments.flag("keep-active-boxes")};
  ui::ConsoleTask task(output_options(arguments));
  Findings findings;
  const auto pruned = box::prune_boxes(options, images_in_use(task), findings, task);
  for (const auto& [stored, outcome] : pruned.old_boxes) {
    if (outcome == Outcome::vagrants) {
      print("Skipped the box {}, which is in Vagrant's store\n", stored.str());
    } else if (outcome == Outcome::used) {
      print("Kept the box {}, which a machine uses\n", stored.str());
    } else {
      print("{} the box {}\n", options.dry_run ? "Would remove" : "Removed", stored.str());
    }
  }
  if (pruned.old_boxes.empty()) print("There are no old versions to remove.\n");
  if (pruned.downloads > 0) print("Removed {}\n", counted(pruned.downloads, "unfinished download"));
  findings.throw_errors();
  return 0;
}

}  // namespace

std::set<std::string> images_in_use(Task& task) {
  std::set<std::string> ids;
  for (const auto& project : Store::all_ids()) {
    try {
      for (const auto& [name, machine] : Store::by_id(project).machines()) {
        if (machine.instance.box && machine.exists()) ids.insert(machine.instance.box->id);
      }
    } catch (const Error& error) {
      task.warn(fmt::format("Cannot tell which boxes a project uses: {}", error.what()));
    }
  }
  return ids;
}

Command box_remove_command() {
  return {.name = "remove",
          .summary = "Remove a box; the machines that were made from it keep working",
          .example = "vprov box remove team/base --box-version 1.2.0",
          .words = "NAME",
          .least_words = 1,
          .most_words = 2,
          .options = {{"--box-version", "Only this version", "VERSION"},
                      {"--provider", "Only this format", "NAME"},
                      {"-a,--architecture", "Only this architecture", "NAME"},
                      {"--all", "Every version, format and architecture that matches"},
                      {"--all-providers", "Every format of the version"},
                      {"--all-architectures", "Every architecture of the version"},
                      {"-f,--force", "For scripts written for Vagrant; vprov has no need to ask"}},
          .run = run_box_remove};
}

Command box_prune_command() {
  return {.name = "prune",
          .summary = "Remove old versions of boxes, and unfinished downloads",
          .example = "vprov box prune --dry-run",
          .options = {{"--name", "Only this box", "NAME"},
                      {"-p,--provider", "Only this format", "NAME"},
                      {"-n,--dry-run", "Only say which versions would go"},
                      {"-f,--force", "Also remove the versions that machines use"},
                      {"-k,--keep-active-boxes", "Keep those, even with --force"}},
          .run = run_box_prune};
}

}  // namespace vprov::cli
