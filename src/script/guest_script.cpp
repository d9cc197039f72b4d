#include "script/guest_script.h"

#include <fmt/core.h>

#include <deque>

#include "base/error.h"
#include "base/shell_code.h"
#include "base/text.h"
#include "embedded/script/run_script.sh.h"
#include "script/result_reader.h"
#include "sdk/guest/hosts.h"
#include "sdk/guest/login_shell.h"

namespace vprov {
namespace {

// A few small files travel as shell code, which starts no program. The others follow the code as they are.
class Packer {
 public:
  // `target` is a shell word for a new or empty file. It is appended to, because ext4 writes a truncated file
  // to the disk as soon as it is closed.
  void add(const std::string& target, const Content& content) {
    constexpr std::size_t most_as_code = 8 << 10;
    if (as_code_ + content.size() <= most_as_code) {
      as_code_ += content.size();
      code += fmt::format("{} >>{} &&\n", print_code(content.str()), target);
    } else {
      code += fmt::format("receive {} {} &&\n", target, content.size());
      raw.emplace_back(content);
    }
  }

  std::string code;
  std::deque<Content::Reader> raw;

 private:
  std::size_t as_code_ = 0;
};

std::string settings_of(const GuestScript& script, const Guest& guest) {
  const auto flag = [](bool value) { return value ? "yes" : "''"; };
  // A step on the workstation has the user's environment already.
  const auto shell = script.site == Site::guest ? shell_quote(guest.shell())
                                                : "sh && { ! command -v bash >/dev/null || shell=bash; }";
  return fmt::format(
      "in_guest={} upload_path={} checks_script={} collects={} has_outputs={} has_input={} stdout={} "
      "shell={}\n",
      flag(script.site == Site::guest), shell_quote(script.upload_path),
      flag(!script.upload_path.empty() && script.upload_path != default_upload_path),
      flag(script.has_folders), flag(!script.outputs.empty()), flag(script.input_fd >= 0),
      script.keeps_streams_apart ? 1 : 2, shell);
}

}  // namespace

ScriptResult run_script(Guest& guest, const GuestScript& script, const OutputSink& print,
                        const std::stop_token& stop) {
  Packer files;
  const Content text(script.text);
  files.add("\"$script\"", text);
  for (const auto& [name, content] : script.inputs) files.add("\"$work\"/in/" + shell_quote(name), content);
  for (const auto& [name, content] : script.outputs) files.add("\"$work\"/out/" + shell_quote(name), content);

  ResultReader reader(work_folder_name(script.attempt), print, script.spool_folder);
  GuestJob job{
      .attempt = script.attempt,
      .who = script.who,
      .site = script.site,
      .code = fmt::format("{}unpack() {{\n{}command=$({})\n}}\n{}{}", settings_of(script, guest), files.code,
                          print_code(script.command), login_shell_code(), embedded::run_script_sh),
      .input_fd = script.input_fd,
      .output = std::bind_front(&ResultReader::take, &reader),
      .is_complete = [&] { return reader.is_complete(); }};
  if (!files.raw.empty()) {
    job.next_piece = [&]() -> std::string_view {
      for (; !files.raw.empty(); files.raw.pop_front()) {
        if (const auto piece = files.raw.front().next(); !piece.empty()) return piece;
      }
      return {};
    };
  }

  const int status = run_job(guest, job, stop);
  if (!reader.is_complete()) {
    reader.give_up();
    throw Error(
        fmt::format("the guest's shell ended with status {} before the step did", status),
        "The machine or its engine may have stopped. A script that restarts the machine needs reboot: true.");
  }
  auto result = reader.result();
  // So that the script's own line for a name wins.
  if (result.edited_hosts) guest.capture(hosts_script(), As::root, {}, stop);
  if (result.trouble.empty()) return result;
  clear_job(guest, job);
  throw Error(result.trouble,
              result.trouble.find("$VPROV_OUT") == std::string::npos
                  ? "Check upload_path, and the free space."
                  : "A step must leave $VPROV_OUT in place, with only files that it can read.");
}

}  // namespace vprov
