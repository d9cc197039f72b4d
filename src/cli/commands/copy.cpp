#include "ops/guest/copy.h"

#include <algorithm>

#include "base/formats/digest.h"
#include "cli/commands.h"
#include "cli/invocation.h"

namespace vprov::cli {
namespace {

// From `source [destination] [machine]`.
ops::Selectors take_last_machine(ops::Session& session, std::vector<std::string>& words) {
  if (words.size() < 2 ||
      (words.size() == 2 && std::ranges::count(ops::all_machines(session), words.back()) == 0)) {
    return {};
  }
  ops::Selectors machine{words.back()};
  words.pop_back();
  return machine;
}

int run_upload(Invocation& invocation) {
  auto words = invocation.arguments.words;
  const auto machine = take_last_machine(invocation.session, words);
  const auto name = (fs::absolute(words.front()) / "").lexically_normal().parent_path().filename().string();
  auto destination = words.size() > 1 ? words.back() : name;
  if (invocation.arguments.flag("temporary")) destination = "/tmp/vprov-upload-" + random_hex(4);
  ops::upload(invocation.session, machine, words.front(), destination);
  return 0;
}

// "web:/etc/hosts", or ":/etc/hosts" for the only machine. As for scp, "./a:b" is a local file.
struct ScpPath {
  bool is_in_guest = false;
  ops::Selectors machine;
  std::string path;

  static ScpPath parse(const std::string& word) {
    const auto colon = word.find(':');
    if (colon == std::string::npos || word.find('/') < colon) return {.path = word};
    return {true, colon == 0 ? ops::Selectors{} : ops::Selectors{word.substr(0, colon)},
            word.substr(colon + 1)};
  }
};

int run_download(Invocation& invocation) {
  auto words = invocation.arguments.words;
  const auto machine = take_last_machine(invocation.session, words);
  ops::download(invocation.session, machine, words.front(), words.size() > 1 ? words.back() : ".");
  return 0;
}

int run_scp(Invocation& invocation) {
  const auto& words = invocation.arguments.words;
  const auto from = ScpPath::parse(words.front());
  auto to = ScpPath::parse(words.back());
  if (from.is_in_guest && to.is_in_guest) {
    throw Error("only one of the two paths can be in a machine", "Copy it to the host first.");
  }
  if (from.is_in_guest) {
    ops::download(invocation.session, from.machine, from.path, to.path);
  } else {
    // Like vagrant-scp, it uploads if neither names a machine.
    ops::upload(invocation.session, to.machine, from.path, to.path.empty() ? "~/" : to.path,
                ops::IntoFolder::yes);
  }
  return 0;
}

}  // namespace

Command upload_command() {
  return {.name = "upload",
          .summary = "Copy a file or a folder into a machine",
          .example = "vprov upload app.conf /tmp/app.conf web",
          .words = "source [destination] [machine]",
          .least_words = 1,
          .most_words = 3,
          .options = {{"-t,--temporary", "Upload to a new path under /tmp"},
                      {"-c,--compress", "For scripts that were written for Vagrant; the result is the same"},
                      {"-C,--compression-type", "For such scripts too; the result is the same", "TYPE"}},
          .run = in_session(run_upload)};
}

Command download_command() {
  return {.name = "download",
          .summary = "Copy a file or a folder out of a machine",
          .example = "vprov download /var/log/app.log . web",
          .words = "source [destination] [machine]",
          .least_words = 1,
          .most_words = 3,
          .run = in_session(run_download)};
}

Command scp_command() {
  return {.name = "scp",
          .summary = "Copy to or from a machine, whose path is written machine:path",
          .example = "vprov scp web:/etc/hosts .",
          .words = "source destination",
          .least_words = 2,
          .most_words = 2,
          .run = in_session(run_scp)};
}

}  // namespace vprov::cli
