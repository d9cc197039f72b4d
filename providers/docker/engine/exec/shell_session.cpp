#include "engine/exec/shell_session.h"

#include <fmt/core.h>
#include <sys/timerfd.h>

#include <atomic>

#include "base/formats/digest.h"
#include "base/formats/number.h"
#include "base/shell_code.h"
#include "base/streams/mark_finder.h"
#include "base/text.h"
#include "embedded/exec/shell_session.sh.h"

namespace vprov::docker {
namespace {

// Each holds three file descriptors.
constexpr int max_sessions = 100;
std::atomic<int> open_sessions = 0;

// Callers hang up as soon as they have the script's last byte, which is just before the session's own.
constexpr itimerspec grace{.it_value = {.tv_nsec = 100'000'000}};

constexpr std::size_t status_digits = 3;

}  // namespace

ShellSession::ShellSession(std::unique_ptr<Exec> shell) : shell_(std::move(shell)) {
  ++open_sessions;
}

ShellSession::~ShellSession() {
  --open_sessions;
}

int ShellSession::run(const std::string& code, const OutputSink& output, const std::stop_token& stop) {
  fresh_ = false;
  const auto mark = '\036' + random_hex(8);
  MarkFinder out(mark, Stream::out, output);
  MarkFinder err(mark, Stream::err, output);
  std::string ending;
  const auto receive = [&](Stream stream, std::string_view bytes) {
    if (stream == Stream::err) {
      err.take(bytes);
    } else {
      ending += out.take(bytes).substr(0, status_digits + 1 - ending.size());
    }
  };
  const auto has_ended = [&] { return ending.size() > status_digits && err.found(); };

  const Fd timer(::timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
  if (!timer) throw_errno("cannot make a timer");
  const std::stop_callback start_timer(stop, [&] { ::timerfd_settime(timer.get(), 0, &grace, nullptr); });

  shell_->queue(all_or_nothing(fmt::format("vprov_mark={} vprov_code={}\n{}", shell_quote(mark),
                                           shell_quote(code), embedded::shell_session_sh)));
  if (!shell_->exchange({}, receive, {timer.get(), [] { throw Cancelled(); }}, has_ended)) {
    out.give_up();
    err.give_up();
    return shell_->exit_status();
  }
  const auto status = parse_number<int>(ending.substr(0, status_digits));
  if (!status) throw Error("the container's answer is garbled");
  fresh_ = ending.back() == '1';
  return *status;
}

bool ShellSession::is_reusable() {
  return fresh_ && open_sessions <= max_sessions && shell_->is_silent();
}

}  // namespace vprov::docker
