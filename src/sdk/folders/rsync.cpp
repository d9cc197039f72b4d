#include "sdk/folders/rsync.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "sdk/folders/rsync_run.h"
#include "sdk/folders/state_folder.h"
#include "sdk/ssh/connection.h"

namespace vprov {
namespace {

// rsync splits its -e by itself, and knows no backslashes.
std::string remote_shell(const Program& client) {
  std::string words;
  for (const auto& word : client.argv) words += fmt::format("'{}' ", replace_all(word, "'", "''"));
  return words;
}

std::vector<std::string> copy_options(const ssh::Login& login, const SyncedFolder& folder,
                                      const RsyncDestination& to) {
  auto options = rsync_arguments(folder);
  // Many files quote this value as they would for a shell, and Vagrant overrules it unseen.
  for (auto& option : options) {
    if (option.starts_with("--rsync-path='") && option.ends_with('\'')) std::erase(option, '\'');
  }
  const auto given = [&](std::string_view start) {
    return std::ranges::any_of(options, [&](const auto& option) { return option.starts_with(start); });
  };
  if (to.is_shared) {
    options.insert(options.end(), {"--no-owner", "--no-group"});
  } else if (!given("--chown") && !given("--usermap") && !given("--groupmap")) {
    if (rsync_flag(folder, "chown", true)) {
      options.insert(options.end(), {"--owner", "--group", "--chown=" + to.ownership});
    } else {
      if (!given("--owner") && !given("-o")) options.emplace_back("--no-owner");
      if (!given("--group") && !given("-g")) options.emplace_back("--no-group");
    }
  }
  const auto sudo = login.user == "root" ? "%c" : login.settings.text("sudo_command", "sudo %c");
  if (!given("--rsync-path")) {
    options.push_back("--rsync-path=" + rsync_text(folder, "rsync_path", replace_all(sudo, "%c", "rsync")));
  }
  if (!given("--old-args")) options.emplace_back("-s");
  return options;
}

void copy_with_rules(const ssh::Target& target, const SyncedFolder& folder,
                     const std::vector<std::string>& rules, Task& task) {
  const auto prepared =
      prepare_rsync(*ssh::connect(target), target.machine.spec.name, ssh::user_name(target.machine.spec),
                    rsync_option(folder, "rsync_path") == nullptr, folder, task);
  if (!prepared) return task.say(fmt::format("{} is mounted from the host, and needs no copy", folder.guest));
  const auto& to = *prepared;
  task.say(fmt::format("copying {} to {}", folder.host, folder.guest));
  ssh::Connection connection{ssh::Login(target)};
  const auto& login = connection.login();

  const auto client = connection.client(task.stop());
  Program program{.argv = {"rsync", "-e", remote_shell(client)}, .env = client.env, .folder = target.root};
  add_rsync_filters(target.machine.spec, folder, to, program.argv);
  std::ranges::copy(copy_options(login, folder, to), std::back_inserter(program.argv));
  const auto host = login.host.find(':') == std::string::npos ? login.host : "[" + login.host + "]";
  run_rsync(program, folder, rules, login.machine, fmt::format("{}:{}", host, to.path.string()), task);
}

void check_rsync_option(const SyncedFolder& folder, const Setting& option, Findings& findings) {
  const std::vector<std::string> known{"args",       "exclude", "auto", "chown", "verbose", "rsync_ownership",
                                       "rsync_path", "owner",   "group"};
  const std::set<std::string> of_every_folder{"type", "id", "name", "create", "disabled"};
  const bool scoped = option.name.starts_with("rsync__");
  const auto name = scoped ? option.name.substr(7) : option.name;
  if (name == "auto" || name == "chown" || name == "verbose" || name == "rsync_ownership") option.flag();
  if (name == "args" || name == "exclude") option.texts();
  if (name == "rsync_path" || name == "owner" || name == "group") option.text();

  const bool is_known = std::ranges::find(known, name) != known.end();
  if (scoped && !is_known) {
    throw Error(option.where, fmt::format("unknown rsync option '{}'", name),
                suggest(name, known, "Remove it."));
  }
  if (!uses_rsync(folder) || of_every_folder.contains(name)) return;
  if (!is_known) findings.notice({fmt::format("'{}' has no effect on an rsync folder", name), option.where});
  if ((name == "owner" || name == "group") && !rsync_flag(folder, "chown", true)) {
    findings.notice({fmt::format("'{}' has no effect with rsync__chown: false", name), option.where});
  }
}

}  // namespace

bool uses_rsync(const SyncedFolder& folder) {
  return folder.options.text("type") == "rsync";
}

bool rsync_is_automatic(const SyncedFolder& folder) {
  return rsync_flag(folder, "auto", true);
}

bool rsync_skips(const SyncedFolder& folder, const fs::path& path, bool is_folder) {
  const auto arguments = rsync_texts(folder, "args");
  const bool may_include = std::ranges::any_of(arguments, [](const std::string& word) {
    return word.starts_with("--include") || word.starts_with("--filter") || word.starts_with("-f");
  });
  return !may_include && std::ranges::any_of(rsync_excludes(folder), [&](std::string pattern) {
    if (pattern.ends_with('/') && !is_folder) return false;
    if (pattern.ends_with('/')) pattern.pop_back();
    const auto name = pattern.find('/') == std::string::npos ? path.filename() : path;
    return ::fnmatch(pattern.c_str() + (pattern.starts_with('/') ? 1 : 0), name.c_str(), FNM_PATHNAME) == 0;
  });
}

void check_rsync(const SyncedFolder& folder, Findings& findings) {
  if (uses_rsync(folder)) findings.attempt([&] { state_folder_within(folder.host, folder.options.where); });
  for (const auto& option : folder.options.values) {
    findings.attempt([&] { check_rsync_option(folder, option, findings); });
  }
}

void rsync_folder(const ssh::Target& target, const SyncedFolder& folder, Task& task) {
  copy_with_rules(target, folder, {}, task);
}

void rsync_paths(const ssh::Target& target, const SyncedFolder& folder, const std::vector<fs::path>& paths,
                 Task& task) {
  if (const auto rules = rsync_rules_for(folder, paths); !rules.empty())
    copy_with_rules(target, folder, rules, task);
}

void rsync_folders(const ssh::Target& target, Task& task) {
  for (const auto& folder : target.machine.spec.folders) {
    if (uses_rsync(folder)) rsync_folder(target, folder, task);
  }
}

}  // namespace vprov
