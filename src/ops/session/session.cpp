#include "ops/session/session.h"

#include <fmt/core.h>

#include "base/workers.h"
#include "box/download/download.h"
#include "machines/snapshot_keeper.h"
#include "ops/box_images.h"
#include "ops/session/guest_steps.h"
#include "ops/test/test_record.h"
#include "sdk/modules.h"
#include "steps/secrets.h"

namespace vprov::ops {
namespace {

std::string fetch_text(const std::string& url, Task& task) {
  const TemporaryFolder folder;
  box::download(url, folder.path() / "script", task);
  return read_file(folder.path() / "script");
}

}  // namespace

Session::Session(SessionOptions options, Frontend& frontend)
    : options_(std::move(options)),
      frontend_(frontend),
      found_(find_project(options_.global_id)),
      cluster_(found_.store, services()) {
  hide_secrets(cluster_);
}

Services Session::services() {
  auto services = real_services(frontend_, stop_.get_token());
  services.derive = [this](std::size_t reference, const Json& source) {
    return vagrantfile_->derive(reference, source);
  };
  services.runtime = [this](const std::string& method, const Json& values) {
    return ruby().call("Vprov::Runtime", method, values);
  };
  return services;
}

void Session::warn(const Problem& problem) {
  if (warnings_.insert(problem.str()).second)
    frontend_.on({.kind = Event::Kind::warning, .text = problem.str()});
}

void Session::lock_if_created(Unfinished unfinished) {
  if (!store().id().empty()) lock(unfinished);
}

void Session::lock(Unfinished unfinished) {
  if (store().is_locked()) return;
  store().lock(options_.command);
  catch_up(unfinished);
  if (!store().project_lock().is_borrowed()) clear_up_killed_test(*this);
}

void Session::catch_up(Unfinished unfinished) {
  store().open_histories();
  cluster_.reload();
  // A list that is damaged is reported when a step needs it.
  problems_of([&] {
    keep_secrets(cluster_);
    if (project_) keep_secrets(*project_, store());
  });
  try {
    SnapshotKeeper(cluster_).recover();
  } catch (const Error& error) {
    if (unfinished == Unfinished::fails) throw;
    for (const auto& problem : error.problems()) warn(problem);
  }
  follow_file();
}

void Session::listen_for_interrupts() {
  if (!on_interrupt_) on_interrupt_.emplace(frontend_.interruption(), [this] { stop_.request_stop(); });
}

const Project& Session::project() {
  if (!project_ && !fault_) {
    try {
      reevaluate();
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

ruby::Vagrantfile& Session::vagrantfile() {
  if (vagrantfile_) return *vagrantfile_;
  if (!has_file()) {
    throw Error(fmt::format("there is no Vagrantfile in {}", store().root().string()),
                "Change to a project's folder, or write one with 'vprov init'.");
  }
  // In a copy of a folder that starts afresh, they are the original's.
  if (store().id().empty()) problems_of([&] { store().dotfolder().unmark_all(); });
  ruby::Surroundings surroundings{options_.argv, installed_providers(), options_.provider};
  for (const auto* machine : cluster_.registry().all()) {
    if (machine->exists()) surroundings.existing.push_back(&machine->instance.spec);
  }
  surroundings.box_vagrantfile = std::bind_front(box_vagrantfile, store().root());
  return vagrantfile_.emplace(*found_.vagrantfile, std::move(surroundings));
}

const Project* Session::project_if_readable() {
  if (unreadable_) return nullptr;
  try {
    return &project();
  } catch (const Error& error) {
    if (cluster_.registry().all().empty()) throw;
    unreadable_ = true;
    const auto& problem = error.problems().front();
    warn({problem.what, problem.where, "Going on with the machines that have been created."});
    return nullptr;
  }
}

void Session::reevaluate() {
  project_ = vagrantfile().project();
  hide_secrets(*project_);
  leave_out_steps_without_guest(*project_, cluster_);
  choose_images(*project_, cluster_);
  follow_file();
}

void Session::follow_file() {
  if (!project_) return;
  registry().follow(*project_);
  cluster_.renew_hosts_table();
}

Services real_services(Listener& listener, std::stop_token stop) {
  return {
      .listener = listener, .stop = std::move(stop), .load_provider = load_provider, .download = fetch_text};
}

}  // namespace vprov::ops
