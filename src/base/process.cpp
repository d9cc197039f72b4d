#include "base/process.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>

#include "base/error.h"
#include "base/inherited.h"
#include "base/log.h"
#include "base/stop.h"
#include "base/streams/live_input.h"
#include "base/streams/unix_socket.h"

namespace vprov {
namespace {

constexpr std::size_t chunk_size = 65536;

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (auto& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environment_with(const std::map<std::string, std::string>& extra) {
  auto entries = environment_entries();
  std::erase_if(entries, [&](const auto& entry) { return extra.contains(entry.substr(0, entry.find('='))); });
  for (const auto& [name, value] : extra) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

// A started program. Unless it has been waited for, it is ended with this object.
class Child {
 public:
  // With `standard` descriptors it gets a session of its own, away from the terminal.
  Child(const Program& program, const std::vector<int>& standard) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; const int fd : standard) posix_spawn_file_actions_adddup2(&actions, fd, target++);
    if (!program.folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, program.folder.c_str());

    sigset_t none;
    sigset_t all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    const int flags =
        POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | (standard.empty() ? 0 : POSIX_SPAWN_SETSID);
    posix_spawnattr_setflags(&attributes, static_cast<short>(flags));

    auto argv = under_user_umask(program.argv).value_or(program.argv);
    auto env = environment_with(program.env);
    debug("running {}", program.argv.at(0));
    errno = posix_spawnp(&pid_, argv[0].c_str(), &actions, &attributes, pointers_to(argv).data(),
                         pointers_to(env).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (errno == ENOENT) {
      throw Error(fmt::format("cannot find the program '{}'", argv[0]), "Install it, or add it to PATH.");
    }
    if (errno != 0) throw_errno("cannot run " + argv[0]);
    exited_ = Fd(static_cast<int>(::syscall(SYS_pidfd_open, pid_, 0)));
  }

  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (pid_ == 0) return;
    ::kill(-pid_, SIGTERM);
    pollfd exited{exited_.get(), POLLIN, 0};
    ::poll(&exited, 1, 1000);
    ::kill(-pid_, SIGKILL);
    wait();
  }

  int exit_fd() const { return exited_.get(); }

  int wait() {
    int status = 0;
    const pid_t pid = std::exchange(pid_, 0);
    TEMP_FAILURE_RETRY(::waitpid(pid, &status, 0));
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }

 private:
  pid_t pid_ = 0;
  Fd exited_;
};

// Our end never blocks. The child's end is an ordinary one.
struct Pipe {
  Fd ours;
  Fd theirs;

  static Pipe for_output() {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot create a pipe");
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    return {Fd(ends[0]), Fd(ends[1])};
  }

  static Pipe for_input() {
    auto [reader, writer] = socket_pair();
    return {std::move(reader), std::move(writer)};
  }
};

void feed(Fd& fd, std::istream* input, std::string& unsent) {
  if (const auto* live = LiveInput::behind(input); unsent.empty() && live != nullptr) {
    unsent = live->read_some();
  } else if (unsent.empty() && input != nullptr) {
    unsent.resize(chunk_size);
    unsent.resize(input->read(unsent.data(), chunk_size).gcount());
  }
  const auto sent = ::send(fd.get(), unsent.data(), unsent.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  if (unsent.empty() || (sent < 0 && errno != EAGAIN)) fd = {};
  if (sent > 0) unsent.erase(0, sent);
}

// One read empties a pipe of the default size.
void drain(Fd& fd, Stream stream, const OutputSink& sink) {
  std::array<char, chunk_size> buffer;
  const auto count = ::read(fd.get(), buffer.data(), buffer.size());
  if (count == 0) fd = {};
  if (count > 0 && sink) sink(stream, {buffer.data(), static_cast<std::size_t>(count)});
}

}  // namespace

int run_program(const Program& program, const Streams& streams) {
  auto in = Pipe::for_input();
  auto out = Pipe::for_output();
  auto err = Pipe::for_output();
  Child child(program, {in.theirs.get(), out.theirs.get(), err.theirs.get()});
  for (auto* pipe : {&in, &out, &err}) pipe->theirs = {};

  const StopSignal stop(streams.stop);
  auto* live = LiveInput::behind(streams.input);
  auto unsent = live != nullptr ? live->take_head() : "";
  while (true) {
    const bool awaits_input = live != nullptr && in.ours && unsent.empty();
    std::array<pollfd, 5> fds{
        {awaits_input ? pollfd{live->fd(), POLLIN, 0} : pollfd{in.ours.get(), POLLOUT, 0},
         {out.ours.get(), POLLIN, 0},
         {err.ours.get(), POLLIN, 0},
         {child.exit_fd(), POLLIN, 0},
         {stop.fd(), POLLIN, 0}}};
    if (TEMP_FAILURE_RETRY(::poll(fds.data(), fds.size(), -1)) < 0) throw_errno("cannot wait for a program");
    const bool exited = fds[3].revents != 0;
    if (fds[0].revents != 0) feed(in.ours, streams.input, unsent);
    if (fds[1].revents != 0 || exited) drain(out.ours, Stream::out, streams.output);
    if (fds[2].revents != 0 || exited) drain(err.ours, Stream::err, streams.output);
    if (exited) return child.wait();
    if (fds[4].revents != 0) throw Cancelled();
  }
}

Captured capture(const Program& program, const std::string& input, const std::stop_token& stop) {
  Captured result;
  std::istringstream stream(input);
  result.status = run_program(program, {&stream, result.sink(), stop});
  return result;
}

int run_attached(const Program& program) {
  return Child(program, {}).wait();
}

}  // namespace vprov
