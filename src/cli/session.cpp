#include "cli/session.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "base/digest.h"
#include "base/environment.h"
#include "base/text.h"
#include "box/box.h"
#include "box/download.h"
#include "provider/modules.h"
#include "run/snapshot_keeper.h"
#include "ui/event_json.h"
#include "ui/interrupts.h"
#include "ui/summary_text.h"
#include "ui/tool_rows.h"

namespace vprov::cli {
namespace {

constexpr std::size_t global_id_digits = 7;

std::optional<Store> store_with_machine(const std::string& word) {
  if (word.size() != global_id_digits || word.find_first_not_of("0123456789abcdef") != std::string::npos)
    return {};
  for (const auto& id : Store::all_ids()) {
    auto store = Store::by_id(id);
    for (const auto& [name, machine] : store.machines()) {
      if (global_id(id, name) == word) return store;
    }
  }
  return std::nullopt;
}

// The project that an id names; or that of the Vagrantfile; or, if that is gone, the nearest one with
// machines.
Store open_store(const Arguments& arguments, std::optional<fs::path>& file) {
  if (auto store = store_with_machine(arguments.words.empty() ? "" : arguments.words.front())) {
    file = store->root() / environment("VAGRANT_VAGRANTFILE").value_or("Vagrantfile");
    if (!fs::exists(*file)) file.reset();
    return std::move(*store);
  }
  file = ruby::find_vagrantfile();
  const auto start = fs::canonical(environment("VAGRANT_CWD").value_or("."));
  for (auto folder = start; folder.has_relative_path() && !(file && folder == file->parent_path());
       folder = folder.parent_path()) {
    if (Dotfolder own(folder / ".vagrant");
        fs::exists(own.id_file()) && !environment("VAGRANT_VAGRANTFILE")) {
      file.reset();
      return {folder, own};
    }
  }
  const auto root = file ? file->parent_path() : start;
  return {root, Dotfolder::of_project(root)};
}

ui::Audience audience_of(const Arguments& arguments, Chatter chatter) {
  if (arguments.flag("machine-readable")) return ui::Audience::vagrant_tools;
  return arguments.flag("json") && chatter == Chatter::on_stdout ? ui::Audience::json : ui::Audience::people;
}

std::string fetch_text(const std::string& url, Task& task) {
  const TemporaryFolder folder;
  box::download(url, folder.path() / "script", task);
  return read_file(folder.path() / "script");
}

}  // namespace

Session::Session(const Arguments& arguments, Chatter chatter)
    : arguments_(arguments),
      printer_(chatter == Chatter::on_stdout ? stdout : stderr, arguments.choice("color"),
               audience_of(arguments, chatter)),
      store_(open_store(arguments, file_)),
      cluster_(store_, [this] {
        auto outside = real_outside(printer_, stop_.get_token());
        outside.derive = [this](std::size_t reference, const Json& source) {
          return vagrantfile_->derive(reference, source);
        };
        outside.runtime = [this](const std::string& method, const Json& values) {
          return ruby().call("Vprov::Runtime", method, values);
        };
        return outside;
      }()) {}

void Session::say(const std::string& text) {
  if (text.empty()) return;
  if (audience_of(arguments_, Chatter::on_stdout) == ui::Audience::people) {
    fmt::print("{}", text);
  } else {
    printer_.on({.text = text});
  }
}

void Session::report_success(const Summary& summary) {
  if (arguments_.flag("json")) return fmt::print("{}", ui::summary_json(summary, {}));
  say(ui::summary_text(summary, style()));
}

void Session::warn(const Problem& problem) {
  if (!warnings_.insert(problem.str()).second) return;
  printer_.on({.kind = Event::Kind::warning, .text = problem.str()});
}

int Session::report_failure(const Summary& summary, const std::string& resume) const {
  if (arguments_.flag("json")) fmt::print("{}", ui::summary_json(summary, resume));
  if (is_for_tools())
    fmt::print("{}", ui::tool_row({}, "error-exit",
                                  {"Error", ui::failure_text(summary, resume, ui::Style(stdout, false))}));
  std::fflush(stdout);
  fmt::print(stderr, "{}", ui::failure_text(summary, resume, ui::Style(stderr, arguments_.choice("color"))));
  return summary.interrupted ? 130 : summary.failures.front().exit_status;
}

void Session::begin_changes() {
  if (!store_.id().empty()) claim();
}

void Session::claim() {
  if (std::exchange(claimed_, true)) return;
  cluster_.claim(arguments_.command);
  try {
    run::SnapshotKeeper(cluster_).recover();
  } catch (const Error& error) {
    if (arguments_.command != "destroy") throw;  // There is always that way out.
    for (const auto& problem : error.problems()) warn(problem);
  }
  if (project_) cluster_.follow(*project_);
}

void Session::listen_for_interrupts() {
  if (!on_interrupt_) on_interrupt_.emplace(ui::interruption(), [this] { stop_.request_stop(); });
}

const Project& Session::project() {
  if (!project_ && !fault_) {
    try {
      evaluate();
    } catch (const Error& error) {
      fault_ = error;
    }
  }
  if (fault_) throw Error(*fault_);
  return *project_;
}

// Without a file, patterns and stored hooks still need Ruby.
ruby::Interpreter& Session::ruby() {
  if (vagrantfile_) return vagrantfile_->interpreter();
  return bare_ruby_ ? *bare_ruby_ : bare_ruby_.emplace();
}

void Session::evaluate() {
  if (!file_) {
    throw Error(fmt::format("there is no Vagrantfile in {}", store_.root().string()),
                "Change to a project's folder, or write one with 'vprov init'.");
  }
  ruby::Surroundings surroundings{arguments_.argv, installed_providers(),
                                  arguments_.value("provider").value_or("")};
  for (const auto* machine : cluster_.machines()) {
    if (machine->exists()) surroundings.existing[machine->name()] = machine->instance.spec.provider;
  }
  surroundings.box_vagrantfile = [this](const Settings& vm, const std::string& provider) {
    return provider == "docker" ? std::nullopt : box::vagrantfile_of(vm, store_.root());
  };
  vagrantfile_.emplace(*file_, std::move(surroundings));
  reevaluate();
}

const Project* Session::project_if_readable() {
  if (unreadable_) return nullptr;
  try {
    return &project();
  } catch (const Error& error) {
    if (cluster_.machines().empty()) throw;
    unreadable_ = true;
    const auto& problem = error.problems().front();
    warn({problem.what, problem.where, "Going on with the machines that have been created."});
    return nullptr;
  }
}

void Session::reevaluate() {
  project_ = vagrantfile_->project();
  cluster_.follow(*project_);
}

const Instance& Session::running(const std::string& machine) {
  if (cluster_.is_running(machine)) return cluster_.find(machine)->instance;
  throw Error(
      fmt::format("the machine '{}' is {}", machine, replace_all(cluster_.observed(machine).word, "_", " ")),
      fmt::format("Run: vprov up {}", shell_quote(machine)));
}

std::string global_id(const std::string& project_id, const std::string& machine) {
  return hex_digest(project_id + machine).substr(0, global_id_digits);
}

run::Outside real_outside(Listener& listener, std::stop_token stop) {
  return {
      .listener = listener, .stop = std::move(stop), .load_provider = load_provider, .download = fetch_text};
}

bool confirm(const std::string& question, std::string_view flag) {
  if (::isatty(STDIN_FILENO) == 0) {
    throw Error(fmt::format("there is no terminal on which to ask \"{}\"", question),
                fmt::format("Say yes in advance with {}.", flag));
  }
  std::fflush(stdout);
  fmt::print(stderr, "{} [y/N] ", question);
  std::string answer;
  std::getline(std::cin, answer);
  return trim(answer).find_first_of("yY") == 0;
}

}  // namespace vprov::cli
