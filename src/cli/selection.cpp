// Which machines the words on a command line stand for.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cli/session.h"

namespace vprov::cli {
namespace {

std::string first_few(std::vector<std::string> names) {
  constexpr std::size_t most = 30;
  if (names.size() <= most) return join(names);
  const auto others = names.size() - most;
  names.resize(most);
  return fmt::format("{} and {} more", join(names), others);
}

}  // namespace

std::vector<std::string> Session::all_machines() {
  std::vector<std::string> names;
  auto others = cluster_.existing();
  if (const auto* file = project_if_readable()) {
    for (const auto& machine : file->machines) others.erase(names.emplace_back(machine.spec.name));
  }
  for (const auto* machine : cluster_.machines()) {
    if (others.contains(machine->name())) names.push_back(machine->name());
  }
  return names;
}

std::vector<std::string> Session::select(const std::vector<std::string>& words) {
  auto names = all_machines();
  if (words.empty()) return names;
  const std::set known(names.begin(), names.end());
  std::set<std::string> chosen;
  for (const auto& word : words) {
    const auto found = known.contains(word) ? std::vector{word} : matching(word, names);
    chosen.insert(found.begin(), found.end());
  }
  std::erase_if(names, [&](const std::string& name) { return !chosen.contains(name); });
  return names;
}

std::string Session::select_one(const std::vector<std::string>& words) {
  const auto names = select(words);
  if (names.size() == 1) return names.front();
  if (words.empty() && project_) {
    const auto primary = std::ranges::find_if(project_->machines, &Machine::primary);
    if (primary != project_->machines.end()) return primary->spec.name;
  }
  throw Error("this command needs one machine", fmt::format("Name one of: {}", first_few(names)));
}

std::vector<std::string> Session::matching(const std::string& word, const std::vector<std::string>& known) {
  if (project_ && project_->groups.contains(word)) return project_->groups.at(word);
  for (const auto& name : known) {
    if (cluster_.exists(name) && global_id(store().id(), name) == word) return {name};
  }
  if (word.size() > 2 && word.starts_with('/') && word.ends_with('/')) {
    const auto pattern = word.substr(1, word.size() - 2);
    auto found = ruby().call("Vprov::Pattern", "grep", Json::array({pattern, known}));
    if (found.empty()) {
      throw Error(fmt::format("no machine matches {}", word), "The machines are: " + first_few(known));
    }
    return found;
  }

  auto candidates = known;
  if (project_) {
    for (const auto& [name, members] : project_->groups) candidates.push_back(name);
  }
  throw Error(fmt::format("there is no machine or group '{}'", word),
              suggest(word, candidates, "The machines are: " + first_few(known)));
}

}  // namespace vprov::cli
