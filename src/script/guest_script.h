#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/streams/content.h"
#include "script/guest_job.h"

namespace vprov {

using Files = std::map<std::string, Content>;  // By name.

inline constexpr auto* default_upload_path = "/tmp/vagrant-shell";

struct GuestScript {
  std::string attempt;  // Unique; it names the folder in the guest.
  As who = As::root;
  Site site = Site::guest;

  std::string text;
  std::string upload_path;           // Where `text` should go. Empty: into the attempt's folder.
  std::string command;               // Code for the login shell, which finds `text` at $vprov_script.
  bool keeps_streams_apart = false;  // Otherwise all arrives, in order, as Stream::err.
  int input_fd = -1;                 // The command's standard input, if it has one.

  bool has_folders = true;  // Whether it gets $VPROV_IN and $VPROV_OUT.
  Files inputs;
  Files outputs;          // What $VPROV_OUT starts with.
  fs::path spool_folder;  // On the workstation: where large outputs go as they arrive.
};

struct ScriptResult {
  int status = 0;
  Files outputs;
  std::set<std::string> untouched;  // The outputs that it started with, and has not written to.
  bool edited_hosts = false;
  std::string trouble;  // Why `outputs` are not all of them. run_script() throws instead.
};

// Delivers, runs and collects in one round trip. When `stop` fires, ends the script in the guest too.
ScriptResult run_script(Guest& guest, const GuestScript& script, const OutputSink& print,
                        const std::stop_token& stop);

}  // namespace vprov
