#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include "base/environment.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/validation.h"
#include "provider/checkups.h"
#include "provider/modules.h"

namespace vprov::cli {
namespace {

using MachinesByProvider = std::map<std::string, std::vector<const MachineSpec*>>;

// The folder need not exist yet.
Checkup check_writable(const std::string& subject, const fs::path& folder) {
  auto nearest = fs::absolute(folder);
  std::error_code hidden;
  while (!fs::exists(nearest, hidden)) nearest = nearest.parent_path();
  if (::access(nearest.c_str(), W_OK | X_OK) == 0) return {subject, folder};
  return {subject, fmt::format("you cannot write to {}", nearest.string()),
          fmt::format("Make it yours: sudo mkdir -p {0} && sudo chown -R \"$USER\" {0}",
                      shell_quote(folder.string()))};
}

std::vector<Checkup> check_vagrantfile(Session& session, MachinesByProvider& needed) {
  std::vector<Checkup> checkups;
  try {
    const auto& project = validated_project(session);
    for (const auto& machine : project.machines) needed[machine.spec.provider].push_back(&machine.spec);
    checkups.push_back({"Vagrantfile", counted(project.machines.size(), "machine")});
  } catch (const Error& error) {
    for (const auto& problem : error.problems()) checkups.push_back(failed_checkup("Vagrantfile", problem));
  }
  checkups.push_back(
      check_writable("id folder", Dotfolder::of_project(session.store().root()).id_file().parent_path()));
  return checkups;
}

std::vector<Checkup> check_provider(Session& session, const std::string& name,
                                    const std::vector<const MachineSpec*>& machines) {
  try {
    auto checkups = session.cluster().provider(name).examine(machines);
    if (checkups.empty()) checkups.push_back({"module", "loads"});
    return checkups;
  } catch (const Error& error) {
    return {failed_checkup("module", error.problems().front())};
  }
}

// Returns whether all is well.
bool show_checkups(Session& session, const std::string& title, const std::vector<Checkup>& checkups) {
  const auto style = session.style();
  auto text = style.paint(ui::Colour::bold, title) + "\n";
  for (const auto& [subject, finding, remedy] : checkups) {
    const auto mark =
        remedy.empty() ? style.paint(ui::Colour::green, "ok     ") : style.paint(ui::Colour::red, "problem");
    text += fmt::format("  {}  {:11}  {}\n", mark, subject, style.harmless(finding));
    if (!remedy.empty()) text += fmt::format("{:24}{}\n", "", style.harmless(remedy));
  }
  session.say(text + "\n");
  return std::ranges::all_of(checkups, [](const Checkup& checkup) { return checkup.remedy.empty(); });
}

int run_doctor(const Arguments& arguments) {
  Session session(arguments);
  MachinesByProvider providers;
  auto own = session.has_file() ? check_vagrantfile(session, providers) : std::vector<Checkup>{};
  own.push_back(check_writable("state", state_home()));
  const bool all_needed = !providers.empty();
  if (const auto chosen = arguments.value("provider"); chosen && !all_needed) providers.try_emplace(*chosen);
  if (providers.empty()) {
    for (const auto& name : installed_providers()) providers.try_emplace(name);
  }
  if (providers.contains("libvirt")) own.push_back(check_writable("boxes", data_home()));
  const bool sound = show_checkups(session, "vprov", own);

  std::vector<std::string> ready;
  for (const auto& [name, machines] : providers) {
    if (show_checkups(session, name, check_provider(session, name, machines))) ready.push_back(name);
  }
  const bool usable = sound && (all_needed ? ready.size() == providers.size() : !ready.empty());
  session.say(usable ? fmt::format("Ready to run machines on {}.\n", join(ready, " and "))
                     : "Not ready. Mend the problems above.\n");
  return usable ? 0 : 1;
}

}  // namespace

Command doctor_command() {
  return {.name = "doctor",
          .summary = "Check that this host can run the machines, and say how to mend it",
          .example = "vprov doctor --provider libvirt",
          .options = {{"--provider", "Check for this provider", "NAME"}},
          .run = run_doctor};
}

}  // namespace vprov::cli
