#include "ui/interrupts.h"

#include <semaphore.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

namespace vprov::ui {
namespace {

sem_t signalled;
std::atomic_flag already_signalled;

void on_signal(int number) {
  if (already_signalled.test_and_set()) std::quick_exit(128 + number);
  ::sem_post(&signalled);
}

std::stop_token watch_signals() {
  const std::stop_source source;
  ::sem_init(&signalled, 0, 0);
  // A handler may not run stop callbacks, so a thread does.
  std::thread([source] {
    TEMP_FAILURE_RETRY(::sem_wait(&signalled));
    source.request_stop();
  }).detach();
  for (const int number : {SIGINT, SIGTERM}) std::signal(number, on_signal);
  if (std::signal(SIGHUP, on_signal) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // nohup
  std::signal(SIGPIPE, SIG_IGN);
  return source.get_token();
}

}  // namespace

std::stop_token interruption() {
  static const auto token = watch_signals();
  return token;
}

}  // namespace vprov::ui
