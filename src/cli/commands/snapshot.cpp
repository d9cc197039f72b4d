#include "ops/snapshot.h"

#include <array>
#include <ctime>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/run_options.h"
#include "ops/handover/export.h"
#include "ui/table.h"

namespace vprov::cli {
namespace {

// In `[machines] name`, all but the last word.
ops::Selectors words_before_name(const Arguments& arguments) {
  return {arguments.words.begin(), arguments.words.end() - 1};
}

int run_snapshot_save(Invocation& invocation) {
  const auto& arguments = invocation.arguments;
  ops::save_snapshot(invocation.session,
                     {words_before_name(arguments), arguments.words.back(), arguments.flag("force"),
                      arguments.choice("memory").value_or(true)});
  return 0;
}

int run_snapshot_push(Invocation& invocation) {
  ops::save_snapshot(invocation.session,
                     {.machines = invocation.arguments.words,
                      .keeps_memory = invocation.arguments.choice("memory").value_or(true)});
  return 0;
}

int restore(Invocation& invocation, ops::RestoreOptions options) {
  options.starts = invocation.arguments.choice("start").value_or(true);
  options.syncs = !invocation.arguments.flag("no-sync");
  const bool provisions = options.run.provision.value_or(!options.run.provisioners.empty());
  return invocation.console.report(ops::restore_snapshot(invocation.session, options),
                                   {provisions ? "provision" : "up"});
}

int run_snapshot_restore(Invocation& invocation) {
  ops::RestoreOptions options{run_options_in(invocation.arguments), invocation.arguments.words.back()};
  options.run.machines = words_before_name(invocation.arguments);
  return restore(invocation, std::move(options));
}

int run_snapshot_pop(Invocation& invocation) {
  return restore(invocation, {.run = run_options_in(invocation.arguments),
                              .deletes = invocation.arguments.choice("delete").value_or(true)});
}

int run_snapshot_delete(Invocation& invocation) {
  ops::delete_snapshot(invocation.session, words_before_name(invocation.arguments),
                       invocation.arguments.words.back());
  return 0;
}

std::string local_time(std::time_t time) {
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %T", ::localtime_r(&time, &parts))};
}

int run_snapshot_list(Invocation& invocation) {
  ui::Rows rows;
  for (const auto& snapshot : ops::list_snapshots(invocation.session, invocation.arguments.words)) {
    rows.push_back({snapshot.name, local_time(snapshot.taken), join(snapshot.machines)});
  }
  if (rows.empty()) invocation.console.on({.text = "There are no snapshots."});
  invocation.console.say(ui::table(rows));
  return 0;
}

int run_snapshot_export(Invocation& invocation) {
  ops::export_snapshot(invocation.session, invocation.arguments.words.front(),
                       invocation.arguments.words.back());
  return 0;
}

int run_snapshot_import(Invocation& invocation) {
  ops::import_snapshot(invocation.session, invocation.arguments.words.front(),
                       invocation.arguments.flag("force"));
  return 0;
}

Option memory_option() {
  return {"--memory,!--no-memory", "Keep the memory of running VMs (the default), or only their disks"};
}

std::vector<Option> restore_options(std::vector<Option> own) {
  own.push_back(
      {"--start,!--no-start", "Start the machines afterwards (the default), or leave them stopped"});
  own.push_back({"--no-sync", "Give up the files that are only in a guest's copy of a synced folder"});
  return boot_options(std::move(own));
}

}  // namespace

Command snapshot_command() {
  return {.name = "snapshot",
          .summary = "Save the machines with their records, and go back to them",
          .example = "vprov snapshot save clean",
          .subcommands = {
              {.name = "save",
               .summary = "Pause the machines together, and save them under a name",
               .example = "vprov snapshot save clean",
               .words = "[machines] name",
               .least_words = 1,
               .options = {{"-f,--force", "Replace a snapshot of that name"}, memory_option()},
               .run = in_session(run_snapshot_save)},
              {.name = "restore",
               .summary = "Take the machines back to a snapshot, and discard their changes since",
               .example = "vprov snapshot restore clean",
               .words = "[machines] name",
               .least_words = 1,
               .options = restore_options({}),
               .run = in_session(run_snapshot_restore)},
              {.name = "list",
               .summary = "List the snapshots, oldest first",
               .example = "vprov snapshot list",
               .words = "[machines]",
               .run = in_session(run_snapshot_list, Events::on_stderr)},
              {.name = "delete",
               .summary = "Remove a snapshot",
               .example = "vprov snapshot delete clean",
               .words = "[machines] name",
               .least_words = 1,
               .run = in_session(run_snapshot_delete)},
              {.name = "push",
               .summary = "Save a snapshot for 'pop'",
               .example = "vprov snapshot push",
               .words = "[machines]",
               .options = {memory_option()},
               .run = in_session(run_snapshot_push)},
              {.name = "pop",
               .summary = "Restore the snapshot that was pushed last, and remove it",
               .example = "vprov snapshot pop",
               .words = "[machines]",
               .options = restore_options({{"--delete,!--no-delete", "Remove it (the default), or keep it"}}),
               .run = in_session(run_snapshot_pop)},
              {.name = "export",
               .summary = "Write a snapshot to a file, for someone who has the project's folder",
               .example = "vprov snapshot export clean clean.snapshot",
               .words = "name file",
               .least_words = 2,
               .most_words = 2,
               .run = in_session(run_snapshot_export)},
              {.name = "import",
               .summary = "Add an exported snapshot to this project, ready to be restored",
               .example = "vprov snapshot import clean.snapshot",
               .words = "file",
               .least_words = 1,
               .most_words = 1,
               .options = {{"-f,--force", "Replace a snapshot of that name"},
                           {"--provider", "The provider for the machines that do not exist yet", "NAME"}},
               .run = in_session(run_snapshot_import)}}};
}

}  // namespace vprov::cli
