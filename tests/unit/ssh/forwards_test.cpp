#include "sdk/ssh/forwards.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>

#include "base/stop.h"
#include "sdk/silent_task.h"

namespace vprov::ssh {
namespace {

// Whether Forwards::stop ends a process group that works in `cwd`, and whose id the machine's folder names.
bool is_ended_by_stop(const fs::path& folder, const fs::path& cwd) {
  const auto before = fs::current_path();
  fs::current_path(cwd);
  const pid_t child = ::fork();
  if (child == 0) ::_exit(::pause());
  fs::current_path(before);
  ::setpgid(child, child);
  write_atomically(folder / "forward.pid", std::to_string(child));
  const auto lock = FileLock::try_take(folder / "forward.lock");
  Forwards::stop(folder);
  ::kill(child, SIGTERM);
  int status = 0;
  ::waitpid(child, &status, 0);
  return WTERMSIG(status) == SIGKILL;
}

TEST(Forwards, EndsOnlyTheMachinesOwnProcesses) {
  const auto folder = fs::temp_directory_path() / ("vprov-forwards-" + std::to_string(::getpid()));
  fs::create_directories(folder);
  EXPECT_FALSE(is_ended_by_stop(folder, "/"));
  EXPECT_TRUE(is_ended_by_stop(folder, folder));
  fs::remove_all(folder);
}

TEST(Forwards, APortIsNoSpareOneWhileItsForwarderStarts) {
  const TemporaryFolder folder(fs::temp_directory_path());
  Forwards first({{.guest = 80}}, {});
  const int taken = first.ports().at(0).host;
  SilentTask task({});
  auto starting = std::async(std::launch::async, [&] {
    first.start({{"sh", "-c", "touch unbound; sleep 60"}}, folder.path(), task);
  });
  while (!fs::exists(folder.path() / "unbound")) pause_for(Seconds(0.01), {});

  PortSpec same{.guest = 80};
  same.host = taken;
  same.auto_correct = true;
  EXPECT_THROW(Forwards({same}, {taken, taken}), Error);
  write_atomically(folder.path() / "forward.ready", "");
  starting.get();
  EXPECT_EQ(Forwards({same}, {}).ports().at(0).host, taken);
  Forwards::stop(folder.path());
}

}  // namespace
}  // namespace vprov::ssh
