#include "ui/interrupts.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "base/interruption.h"

namespace vprov::ui {
namespace {

sem_t signalled;
std::atomic<bool> was_signalled;
std::atomic<bool> is_watched;
std::atomic<int> exits_at_once;

void on_signal(int number) {
  if (was_signalled.exchange(true) || !is_watched || exits_at_once > 0) std::quick_exit(128 + number);
  ::sem_post(&signalled);
}

std::stop_token watch_signals() {
  const auto source = interruption_source();
  ::sem_init(&signalled, 0, 0);
  // A handler may not run stop callbacks, so a thread does.
  std::thread([source] {
    TEMP_FAILURE_RETRY(::sem_wait(&signalled));
    source.request_stop();
  }).detach();
  is_watched = true;
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup
  std::signal(SIGPIPE, SIG_IGN);
  return source.get_token();
}

}  // namespace

ExitOnInterrupt::ExitOnInterrupt() {
  ++exits_at_once;
}

ExitOnInterrupt::~ExitOnInterrupt() {
  --exits_at_once;
}

void catch_interrupts() {
  std::signal(SIGINT, on_signal);
}

bool was_interrupted() {
  return was_signalled;
}

std::stop_token interruption() {
  static const auto token = watch_signals();
  return token;
}

}  // namespace vprov::ui
