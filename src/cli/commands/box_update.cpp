#include <fmt/core.h>

#include <set>

#include "base/output.h"
#include "base/text.h"
#include "box/add.h"
#include "box/update.h"
#include "cli/commands/box.h"
#include "cli/invocation.h"
#include "ui/console_task.h"

namespace vprov::cli {
namespace {

std::vector<box::Updatable> newest_stored_boxes(const Arguments& arguments, Findings& findings) {
  const auto option = [&](const char* name) { return arguments.value(name).value_or(""); };
  const auto name = option("box");
  auto boxes = box::newest_stored_boxes(name, option("provider"), architecture_named(option("architecture")),
                                        findings);
  if (!name.empty() && boxes.empty()) {
    // Test Kitchen knows a first run by the hint's first words.
    findings.error(
        {fmt::format("no stored box matches '{}'", name),
         {},
         fmt::format("The box '{}' does not exist here, or not of that kind. See 'vprov box list'.", name)});
  }
  return boxes;
}

std::vector<box::Updatable> boxes_of_project(const Arguments& arguments) {
  // Here --provider names a format of box, and must not choose the machines' provider.
  auto for_project = arguments;
  for_project.options.erase("provider");
  Invocation invocation(for_project);
  auto& session = invocation.session;
  const auto names = ops::select(session, arguments.words);
  const std::set chosen(names.begin(), names.end());
  const auto& project = session.project();
  std::vector<box::Updatable> boxes;
  std::set<std::string> seen;
  for (const auto& machine : project.machines) {
    const auto& spec = machine.spec;
    if (!chosen.contains(spec.name) || spec.vm.find("box") == nullptr) continue;
    if (!spec.provider.empty() && !session.cluster().provider(spec.provider).traits(spec).needs_box) continue;
    auto request = box::Request::from(spec.vm, project.root);
    request.wanted.provider = arguments.value("provider").value_or("");
    if (const auto architecture = arguments.value("architecture"))
      request.wanted.architecture = architecture_named(*architecture);
    if (!seen.insert(request.name + "\n" + request.wanted.str()).second) continue;
    if (const auto stored = box::find_requested(request)) {
      boxes.push_back({*stored, std::move(request)});
    } else {
      print("The box '{}' is not stored yet; 'vprov up' adds it\n", request.name);
    }
  }
  if (seen.empty()) print("No machine here uses a box.\n");
  return boxes;
}

// Says what it finds.
bool is_outdated(box::Updatable& box, const Arguments& arguments, Task& task) {
  if (box.stored.catalog.empty()) {
    print("The box {} came without a catalog, so there is nothing to check\n", box.stored.str());
    return false;
  }
  apply_download_options(arguments, box.limits);
  const auto newer = box.newer_version(task);
  print("The box {} is {}\n", box.stored.str(),
        newer ? fmt::format("outdated: version {} is available", newer->str()) : "up to date");
  return newer.has_value();
}

int run_box_outdated(const Arguments& arguments) {
  Findings findings;
  auto boxes = arguments.flag("global") || arguments.value("box") ? newest_stored_boxes(arguments, findings)
                                                                  : boxes_of_project(arguments);
  ui::ConsoleTask task(output_options(arguments));
  for (auto& each : boxes) findings.attempt([&] { is_outdated(each, arguments, task); });
  findings.throw_errors();
  return 0;
}

int run_box_update(const Arguments& arguments) {
  Findings findings;
  auto boxes =
      arguments.value("box") ? newest_stored_boxes(arguments, findings) : boxes_of_project(arguments);
  ui::ConsoleTask task(output_options(arguments));
  for (auto& each : boxes) {
    findings.attempt([&] {
      if (!is_outdated(each, arguments, task)) return;
      each.update(task);
      task.say("New machines will use it. Those that exist keep their disks.");
    });
  }
  findings.throw_errors();
  return 0;
}

std::vector<Option> with_update_options(std::vector<Option> options) {
  options.insert(options.end(), {{"--box", "This box, in place of the project's", "NAME"},
                                 {"--provider", "Only this format", "NAME"},
                                 {"-a,--architecture", "Only this architecture", "NAME"}});
  return with_download_options(std::move(options));
}

}  // namespace

Command box_outdated_command() {
  return {.name = "outdated",
          .summary = "Say whether the catalogs have newer versions of the project's boxes",
          .example = "vprov box outdated --global",
          .words = "[machines]",
          .options =
              with_update_options({{"--global", "Check every stored box"},
                                   {"-f,--force", "For scripts written for Vagrant; vprov always checks"}}),
          .run = run_box_outdated};
}

Command box_update_command() {
  return {.name = "update",
          .summary = "Store the newest versions of the project's boxes that its constraints allow",
          .example = "vprov box update --box team/base",
          .words = "[machines]",
          .options = with_update_options(
              {{"-f,--force", "For scripts written for Vagrant; a stored version is never fetched again"}}),
          .run = run_box_update};
}

}  // namespace vprov::cli
