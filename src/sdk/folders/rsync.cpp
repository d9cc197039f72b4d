#include "sdk/folders/rsync.h"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "base/paths.h"
#include "base/text.h"
#include "embedded/sdk/ssh/rsync_prepare.sh.h"
#include "sdk/folders/state_folder.h"
#include "sdk/ssh/connection.h"

namespace vprov {
namespace {

// `rsync__name`, or else `name`.
const Setting* rsync_option(const SyncedFolder& folder, const std::string& name) {
  const auto* scoped = folder.options.find("rsync__" + name);
  return scoped != nullptr ? scoped : folder.options.find(name);
}

bool rsync_flag(const SyncedFolder& folder, const std::string& name, bool otherwise) {
  const auto* option = rsync_option(folder, name);
  return option != nullptr ? option->flag() : otherwise;
}

std::vector<std::string> rsync_texts(const SyncedFolder& folder, const std::string& name,
                                     std::vector<std::string> otherwise = {}) {
  const auto* option = rsync_option(folder, name);
  return option != nullptr ? option->texts() : std::move(otherwise);
}

std::string rsync_text(const SyncedFolder& folder, const std::string& name, std::string otherwise = {}) {
  const auto* option = rsync_option(folder, name);
  return option != nullptr ? option->text() : std::move(otherwise);
}

std::vector<std::string> rsync_excludes(const SyncedFolder& folder) {
  auto patterns = rsync_texts(folder, "exclude");
  patterns.insert(patterns.begin(), ".vagrant/");
  return patterns;
}

// What tells a host folder that a guest has mounted from any copy of it: its inode and its change time.
std::string identity_of_folder(const SyncedFolder& folder) {
  struct stat status {};
  if (::stat(folder.host.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    throw Error(folder.options.where, fmt::format("there is no folder {}", folder.host),
                "Create it, or add `create: true`.");
  }
  return fmt::format("{}:{}", status.st_ino, status.st_ctime);
}

struct RsyncDestination {
  fs::path home;
  fs::path path;
  std::string ownership;                                 // "owner:group"
  bool is_shared = false;                                // What is there belongs to the host, or to a server.
  std::vector<std::pair<std::string, fs::path>> mounts;  // Those inside it, each with rsync's rule for it.
};

// Nothing, if the guest has the host's folder itself there.
std::optional<RsyncDestination> prepare_destination(const ssh::Target& target, const SyncedFolder& folder,
                                                    Task& task) {
  const auto& name = target.machine.spec.name;
  const auto user = ssh::user_name(target.machine.spec);
  const auto script =
      shell_join({"set", "--", folder.guest, user, rsync_text(folder, "owner", user),
                  rsync_text(folder, "group"), rsync_flag(folder, "chown", true) ? "true" : "false",
                  rsync_option(folder, "rsync_path") == nullptr ? "rsync" : "", identity_of_folder(folder)});
  const auto answer = ssh::connect(target)->capture(fmt::format("{}\n{}", script, embedded::rsync_prepare_sh),
                                                    As::root, {}, task.stop());
  constexpr int no_rsync = 90;
  constexpr int same_folder = 91;
  if (answer.status == same_folder) return std::nullopt;
  if (answer.status == no_rsync) {
    throw Error(
        folder.options.where, fmt::format("cannot copy {} to {}, which has no rsync", folder.guest, name),
        fmt::format("Install the package rsync there, through 'vprov ssh {}', and repeat this command.",
                    name));
  }
  const auto lines = split(trim(answer.out), '\n');
  if (answer.status != 0 || lines.size() < 3) {
    throw Error(folder.options.where,
                fmt::format("cannot prepare {} on {}: {}", folder.guest, name, trim(answer.err)),
                "An `owner:` or `group:` must exist in the guest before its folder is copied.");
  }
  RsyncDestination to{lines[0], lines[1], lines[2], lines.back() == "around"};
  for (const std::string rule : {"exclude", "protect"}) {
    for (const auto& line : lines) {
      if (line.starts_with(rule + " ")) to.mounts.emplace_back(rule, to.path / line.substr(rule.size() + 1));
    }
  }
  return to;
}

// --delete must reach neither the guest's keys, a mount, nor another synced folder, whose files may be the
// host's own. vprov's state must not reach the guest.
void add_filters(const MachineSpec& spec, const SyncedFolder& folder, const RsyncDestination& to,
                 std::vector<std::string>& argv) {
  const auto add_if_inside = [&](const std::string& rule, const fs::path& path) {
    const auto inside = way_down(to.path, path);
    if (!inside || inside == ".") return;
    // A pattern with a wildcard has its backslashes read as escapes.
    std::string pattern;
    for (const char c : inside->string()) {
      pattern +=
          std::string_view("*?[\\").find(c) == std::string_view::npos ? std::string{c} : std::string{'\\', c};
    }
    argv.push_back(fmt::format("--filter={} /{}/***", rule, pattern));
    // --delete-excluded would remove it.
    if (rule == "exclude") argv.push_back(fmt::format("--filter=protect /{}***", pattern));
  };
  if (to.is_shared) argv.emplace_back("--filter=protect /***");
  for (const auto& [rule, path] : to.mounts) add_if_inside(rule, path);
  add_if_inside("protect", to.home / ".ssh");
  if (const auto state = state_folder_within(folder.host, folder.options.where))
    add_if_inside("exclude", to.path / *state);
  for (const auto& other : spec.folders) {
    add_if_inside("exclude", to.home / (other.guest.starts_with("~/") ? other.guest.substr(2) : other.guest));
  }
}

// rsync splits its -e by itself, and knows no backslashes.
std::string remote_shell(const Program& client) {
  std::string words;
  for (const auto& word : client.argv) words += fmt::format("'{}' ", replace_all(word, "'", "''"));
  return words;
}

std::vector<std::string> copy_options(const ssh::Login& login, const SyncedFolder& folder,
                                      const RsyncDestination& to) {
  auto options = rsync_texts(folder, "args", {"--archive", "--delete", "--copy-links"});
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
  if (rsync_flag(folder, "verbose", false)) options.emplace_back("--verbose");
  const auto sudo = login.user == "root" ? "%c" : login.settings.text("sudo_command", "sudo %c");
  if (!given("--rsync-path")) {
    options.push_back("--rsync-path=" + rsync_text(folder, "rsync_path", replace_all(sudo, "%c", "rsync")));
  }
  if (!given("--old-args")) options.emplace_back("-s");
  for (const auto& pattern : rsync_excludes(folder)) options.push_back("--exclude=" + pattern);
  return options;
}

// Much of what rsync prints comes from the guest, so none of it is collected without a bound.
Captured run_rsync(const Program& program, bool verbose, Task& task) {
  Captured result;
  const auto listen = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::err) return ssh::keep_tail(result.err, bytes);
    if (!verbose) return;
    for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      task.say(std::exchange(result.out, {}).append(bytes.substr(0, end)));
      bytes.remove_prefix(end + 1);
    }
    ssh::keep_tail(result.out, bytes);
  };
  result.status = run_program(program, {.output = listen, .stop = task.stop()});
  return result;
}

// `rules` come behind the folder's own filters.
void copy_with_rules(const ssh::Target& target, const SyncedFolder& folder,
                     const std::vector<std::string>& rules, Task& task) {
  const auto prepared = prepare_destination(target, folder, task);
  if (!prepared) return task.say(fmt::format("{} is mounted from the host, and needs no copy", folder.guest));
  const auto& to = *prepared;
  task.say(fmt::format("copying {} to {}", folder.host, folder.guest));
  ssh::Connection connection{ssh::Login(target)};
  const auto& login = connection.login();

  const auto client = connection.client(task.stop());
  Program program{.argv = {"rsync", "-e", remote_shell(client)}, .env = client.env, .folder = target.root};
  add_filters(target.machine.spec, folder, to, program.argv);
  std::ranges::copy(copy_options(login, folder, to), std::back_inserter(program.argv));
  for (const auto& rule : rules) program.argv.push_back("--filter=" + rule);
  const auto host = login.host.find(':') == std::string::npos ? login.host : "[" + login.host + "]";
  program.argv.insert(program.argv.end(),
                      {"--", folder.host + "/", fmt::format("{}:{}", host, to.path.string())});

  const auto result = run_rsync(program, rsync_flag(folder, "verbose", false), task);
  constexpr int files_vanished = 24;
  if (result.status != 0 && result.status != files_vanished) {
    throw Error(folder.options.where,
                fmt::format("cannot copy {} to {}: {}", folder.host, login.machine, trim(result.err)),
                "`rsync__exclude` leaves files out, and `rsync__args` replaces rsync's options.");
  }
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
  std::vector<std::string> rules;
  for (const auto& path : paths) {
    if (way_down(path, folder.host)) rules.emplace_back("include /***");
    const auto inside = way_down(folder.host, path);
    if (!inside || inside == ".") continue;
    fs::path way = "/";
    for (const auto& name : *inside) rules.push_back("include " + (way /= name).string());
    rules.push_back(rules.back() + "/***");
  }
  if (rules.empty()) return;
  rules.insert(rules.begin(), "protect /***");
  rules.emplace_back("hide *");
  copy_with_rules(target, folder, rules, task);
}

void rsync_folders(const ssh::Target& target, Task& task) {
  for (const auto& folder : target.machine.spec.folders) {
    if (uses_rsync(folder)) rsync_folder(target, folder, task);
  }
}

}  // namespace vprov
