#include "sdk/folders/copy/guest_folder.h"

#include <fmt/core.h>

#include <ranges>
#include <sstream>

#include "base/error.h"
#include "base/masking/secrets.h"
#include "base/shell_code.h"
#include "base/text.h"
#include "embedded/sdk/folders/copy/guest_folder.sh.h"
#include "embedded/sdk/folders/copy/names.sh.h"
#include "sdk/folders/copy/outgoing_files.h"

namespace vprov {
namespace {

// The input of `for_listed` in names.sh.
std::string name_batches(const std::vector<std::string>& names) {
  constexpr std::size_t longest_command = 64 << 10;
  std::string code;
  for (auto name = names.begin(); name != names.end(); code += '\n') {
    const auto full = code.size() + longest_command;
    code += "batch";
    while (name != names.end() && code.size() < full) code += " " + shell_quote("./" + *name++);
  }
  return all_or_nothing(code);
}

}  // namespace

std::string GuestFolder::script(std::string_view calls) const {
  return fmt::format("folder={} owner={}\n{}\nenter\n{}", shell_quote(folder_.copy),
                     shell_quote(folder_.owner), embedded::guest_folder_sh, calls);
}

GuestFolder::Said GuestFolder::run(std::string_view calls, std::istream* input) const {
  constexpr std::size_t most_mebibytes = 256;
  Said said;
  const auto keep = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::err) return said.err.add(bytes);
    said.out += bytes;
    if (said.out.size() <= most_mebibytes << 20) return;
    throw Error(fmt::format("the list of its files is longer than the limit of {} MiB", most_mebibytes));
  };
  const auto code = fmt::format("{}\n{}", embedded::names_sh, script(calls));
  if (guest_.execute(code, As::root, {input, keep, task_.stop()}) != 0) throw Error(masked(said.err.text()));
  return said;
}

GuestListing GuestFolder::list() const {
  const auto said = run("list");
  auto listing = GuestListing::parse(said.out);
  if (!listing.is_complete && !said.err.is_harmless())
    listing.failure = "it cannot list its files: " + masked(said.err.cause());
  return listing;
}

std::map<std::string, FetchedFile> GuestFolder::fetch(const std::set<std::string>& names) const {
  if (names.empty()) return {};
  const FetchRequest request{.script = script("pack_listed"),
                             .who = As::root,
                             .input = name_batches({names.begin(), names.end()}),
                             .is_wanted = [&](const std::string& name) { return names.contains(name); }};
  // A file that was being rewritten is most likely whole at the next attempt.
  for (int attempts_left = 2;; --attempts_left) {
    auto fetched = fetch_files(guest_, request, staging_, task_);
    const bool is_short = fetched.complaint.tells_of_short_read();
    if (fetched.status == 0 || fetched.complaint.is_harmless() ||
        (fetched.files.size() == names.size() && !is_short))
      return std::move(fetched.files);
    if (!is_short || attempts_left == 0) throw Error(masked(fetched.complaint.cause()));
  }
}

void GuestFolder::remove(const FileStates& doomed) const {
  const auto remove_all = [&](bool folders, std::string_view command) {
    std::vector<std::string> names;
    for (const auto& [name, state] : doomed | std::views::reverse) {
      if ((state.kind == FileKind::folder) == folders) names.push_back(name);
    }
    std::istringstream input(name_batches(names));
    if (!names.empty()) run(command, &input);
  };
  remove_all(false, "for_listed 'rm -f'");
  remove_all(true, "for_listed rmdir || true");
}

void GuestFolder::change_modes(const FileStates& files) const {
  std::map<unsigned, std::vector<std::string>> by_mode;
  for (const auto& [name, state] : files) by_mode[state.mode].push_back(name);
  for (const auto& [mode, names] : by_mode) {
    std::istringstream input(name_batches(names));
    run(fmt::format("for_listed 'chmod {:o}' || true", mode), &input);
  }
}

GuestListing GuestFolder::send(const HostFolder& host, const FileStates& files, bool has_tar,
                               const std::string& mark) const {
  auto finish = fmt::format("set_mark {}; list", shell_quote(mark));
  if (files.contains(folder_.only))
    finish.insert(0, fmt::format("keep_inode {}; ", shell_quote("./" + folder_.only)));
  return GuestListing::parse(files.empty() ? run(finish).out : put(host, files, has_tar, finish));
}

std::string GuestFolder::put(const HostFolder& host, const FileStates& files, bool has_tar,
                             const std::string& finish) const {
  OutgoingFiles outgoing(host, files, has_tar ? OutgoingFiles::Form::tar : OutgoingFiles::Form::shell_code,
                         [&](std::uint64_t done, std::uint64_t total) {
                           constexpr std::uint64_t worth_showing = 16 << 20;
                           if (total > worth_showing) task_.progress("copying " + folder_.name, done, total);
                         });
  std::istream input(&outgoing);
  input.exceptions(std::ios::badbit);
  return run(fmt::format("{} || exit; {}", has_tar ? "tar -xpf -" : "sh -e", finish), &input).out;
}

void GuestFolder::give(const std::vector<std::string>& names, const std::string& ownership) const {
  std::istringstream input(name_batches(names));
  if (!names.empty()) run("for_listed " + shell_quote("chown -h -- " + shell_quote(ownership)), &input);
}

void GuestFolder::change_owner() const {
  run(R"(chown -hR "$owner" .)");
}

void GuestFolder::erase() const {
  run(R"(cd / && rm -f "$folder.mark" "$folder.next" "$folder.inode" && rm -rf "$folder")");
}

}  // namespace vprov
