#include "sdk/folders/rsync_run.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include "base/environment.h"
#include "base/paths.h"
#include "base/streams/tail.h"
#include "base/text.h"
#include "embedded/sdk/ssh/rsync_prepare.sh.h"
#include "sdk/folders/state_folder.h"

namespace vprov {
namespace {

// What tells a host folder that a guest has mounted from any copy of it: its inode and its change time.
std::string identity_of_folder(const SyncedFolder& folder) {
  struct stat status {};
  if (::stat(folder.host.c_str(), &status) != 0 || !S_ISDIR(status.st_mode)) {
    throw Error(folder.options.where, fmt::format("there is no folder {}", folder.host),
                "Create it, or add `create: true`.");
  }
  return fmt::format("{}:{}", status.st_ino, status.st_ctime);
}

}  // namespace

const Setting* rsync_option(const SyncedFolder& folder, const std::string& name) {
  const auto* scoped = folder.options.find("rsync__" + name);
  return scoped != nullptr ? scoped : folder.options.find(name);
}

bool rsync_flag(const SyncedFolder& folder, const std::string& name, bool otherwise) {
  const auto* option = rsync_option(folder, name);
  return option != nullptr ? option->flag() : otherwise;
}

std::vector<std::string> rsync_texts(const SyncedFolder& folder, const std::string& name,
                                     std::vector<std::string> otherwise) {
  const auto* option = rsync_option(folder, name);
  return option != nullptr ? option->texts() : std::move(otherwise);
}

std::string rsync_text(const SyncedFolder& folder, const std::string& name, std::string otherwise) {
  const auto* option = rsync_option(folder, name);
  return option != nullptr ? option->text() : std::move(otherwise);
}

std::vector<std::string> rsync_excludes(const SyncedFolder& folder) {
  auto patterns = rsync_texts(folder, "exclude");
  patterns.insert(patterns.begin(), ".vagrant/");
  // The links there lead to every machine's key.
  if (const auto chosen = environment("VAGRANT_DOTFILE_PATH")) {
    const auto folder = (expand_path(*chosen, fs::current_path()) / "").parent_path();
    patterns.push_back(folder.filename() / "machines/*/*/private_key");
  }
  return patterns;
}

std::vector<std::string> rsync_arguments(const SyncedFolder& folder) {
  return rsync_texts(folder, "args", {"--archive", "--delete", "--copy-links"});
}

std::optional<RsyncDestination> prepare_rsync(Guest& guest, const std::string& name, const std::string& user,
                                              bool needs_rsync, const SyncedFolder& folder, Task& task) {
  const auto script =
      shell_join({"set", "--", folder.guest, user, rsync_text(folder, "owner", user),
                  rsync_text(folder, "group"), rsync_flag(folder, "chown", true) ? "true" : "false",
                  needs_rsync ? "rsync" : "", identity_of_folder(folder)});
  const auto answer =
      guest.capture(fmt::format("{}\n{}", script, embedded::rsync_prepare_sh), As::root, {}, task.stop());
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
void add_rsync_filters(const MachineSpec& spec, const SyncedFolder& folder, const RsyncDestination& to,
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
    if (rule == "exclude") argv.push_back(fmt::format("--filter=protect /{}/***", pattern));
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

std::vector<std::string> rsync_rules_for(const SyncedFolder& folder, const std::vector<fs::path>& paths) {
  std::vector<std::string> rules;
  for (const auto& path : paths) {
    if (way_down(path, folder.host)) rules.emplace_back("include /***");
    const auto inside = way_down(folder.host, path);
    if (!inside || inside == ".") continue;
    fs::path way = "/";
    for (const auto& name : *inside) rules.push_back("include " + (way /= name).string());
    rules.push_back(rules.back() + "/***");
  }
  if (rules.empty()) return rules;
  rules.insert(rules.begin(), "protect /***");
  rules.emplace_back("hide *");
  return rules;
}

void run_rsync(Program program, const SyncedFolder& folder, const std::vector<std::string>& rules,
               const std::string& machine, const std::string& destination, Task& task) {
  const bool verbose = rsync_flag(folder, "verbose", false);
  if (verbose) program.argv.emplace_back("--verbose");
  for (const auto& pattern : rsync_excludes(folder)) program.argv.push_back("--exclude=" + pattern);
  for (const auto& rule : rules) program.argv.push_back("--filter=" + rule);
  program.argv.insert(program.argv.end(), {"--", folder.host + "/", destination});

  // Much of what it prints comes from the guest, so none of it is collected without a bound.
  Captured result;
  const auto listen = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::err) return keep_tail(result.err, bytes);
    if (!verbose) return;
    for (auto end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
      task.say(std::exchange(result.out, {}).append(bytes.substr(0, end)));
      bytes.remove_prefix(end + 1);
    }
    keep_tail(result.out, bytes);
  };
  result.status = run_program(program, {.output = listen, .stop = task.stop()});
  constexpr int files_vanished = 24;
  if (result.status != 0 && result.status != files_vanished) {
    throw Error(folder.options.where,
                fmt::format("cannot copy {} to {}: {}", folder.host, machine, trim(result.err)),
                "`rsync__exclude` leaves files out, and `rsync__args` replaces rsync's options.");
  }
}

}  // namespace vprov
