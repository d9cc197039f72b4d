// Runs vprov's commands over one exec, since an exec takes longer to start than a short step takes to run.
// It also gives them what an exec cannot: a user, an end of input, and a script that no log of the API shows.
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <ctime>

#include "agent.h"
#include "base/streams/ip_socket.h"

namespace vprov::agent {
namespace {

void close_fd(int& fd) {
  if (fd >= 0) ::close(std::exchange(fd, -1));
}

class Server {
 public:
  Server() {
    std::signal(SIGPIPE, SIG_IGN);
    sigset_t signals;
    ::sigemptyset(&signals);
    ::sigaddset(&signals, SIGCHLD);
    ::sigprocmask(SIG_BLOCK, &signals, nullptr);
    child_events_ = ::signalfd(-1, &signals, SFD_CLOEXEC);
  }

  void run() {
    for (;;) {
      std::array<pollfd, 5> ready{{{input_.size() < input_window ? STDIN_FILENO : -1, POLLIN},
                                   {input_.empty() ? -1 : in_, POLLOUT},
                                   {out_, POLLIN},
                                   {err_, POLLIN},
                                   {child_events_, POLLIN}}};
      ::poll(ready.data(), ready.size(), is_busy_ ? 1000 : -1);
      if (ready[1].revents != 0) pass_input();
      if (ready[2].revents != 0) pass_output(out_, Kind::out);
      if (ready[3].revents != 0) pass_output(err_, Kind::err);
      if (ready[4].revents != 0) reap();
      if (is_busy_ && child_ < 0 && out_ < 0) finish(0);
      if (ready[0].revents != 0 && !read_frames()) return;
      if (input_.empty() && input_has_ended_) end_input();
      if (is_busy_ && std::time(nullptr) - last_sent_ >= heartbeat_seconds) send(Kind::heartbeat, {});
    }
  }

 private:
  void send(Kind kind, std::string_view payload) {
    send_all(STDOUT_FILENO, encode(kind, payload));
    last_sent_ = std::time(nullptr);
  }

  bool read_frames() {
    const auto size = ::read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (size <= 0) return false;
    frames_.feed({buffer_.data(), static_cast<std::size_t>(size)});
    while (const auto frame = frames_.next()) obey(*frame);
    return !frames_.is_garbled();
  }

  void obey(const Frame& frame) {
    if (frame.kind == Kind::run) start(unpack(frame.payload));
    if (frame.kind == Kind::connect) connect(unpack(frame.payload));
    if (frame.kind == Kind::input && in_ >= 0) input_ += frame.payload;
    if (frame.kind == Kind::end_of_input) input_has_ended_ = in_ >= 0;
    if (frame.kind == Kind::hang_up && is_busy_) finish(128 + SIGHUP);
    if (frame.kind == Kind::resize) {
      const auto size = unpack(frame.payload);
      const winsize window{static_cast<unsigned short>(std::atoi(size.at(0).c_str())),
                           static_cast<unsigned short>(std::atoi(size.at(1).c_str()))};
      ::ioctl(out_, TIOCSWINSZ, &window);
    }
  }

  void start(const Fields& fields) {
    is_terminal_ = !values_of(fields, "terminal").empty();
    if (is_terminal_) {
      child_ = ::forkpty(&out_, nullptr, nullptr, nullptr);
      if (child_ == 0) become(fields);
      in_ = ::fcntl(out_, F_DUPFD_CLOEXEC, 3);
    } else {
      std::array<std::array<int, 2>, 3> pipes{};
      for (auto& pipe : pipes) check(::pipe2(pipe.data(), O_CLOEXEC), "make a pipe");
      child_ = ::fork();
      for (int stream = 0; stream < 3; ++stream) {
        const int childs_end = pipes.at(stream)[stream == 0 ? 0 : 1];
        child_ == 0 ? ::dup2(childs_end, stream) : ::close(childs_end);
      }
      if (child_ == 0) {
        ::setsid();
        become(fields);
      }
      in_ = pipes[0][1];
      out_ = pipes[1][0];
      err_ = pipes[2][0];
    }
    check(child_, "start a process");
    begin();
  }

  void connect(const Fields& fields) {
    for (std::size_t index = 1; index < fields.size() && out_ < 0; ++index) {
      out_ = connect_to_port(fields[index].c_str(), std::atoi(fields[0].c_str()));
    }
    in_ = ::fcntl(out_, F_DUPFD_CLOEXEC, 3);
    begin();
  }

  void begin() {
    for (const int fd : {in_, out_, err_}) ::fcntl(fd, F_SETFL, O_NONBLOCK);
    is_busy_ = true;
    last_sent_ = std::time(nullptr);
  }

  void pass_input() {
    const auto size = ::write(in_, input_.data(), input_.size());
    if (size >= 0) {
      input_.erase(0, size);
    } else if (errno != EAGAIN) {
      input_.clear();
      close_fd(in_);
    }
  }

  void end_input() {
    input_has_ended_ = false;
    if (is_terminal_) [[maybe_unused]]
      const auto ignored = ::write(in_, "\4", 1);
    ::shutdown(in_, SHUT_WR);
    close_fd(in_);
  }

  std::size_t pass_output(int& fd, Kind kind) {
    const auto size = ::read(fd, buffer_.data(), buffer_.size());
    if (size > 0) send(kind, {buffer_.data(), static_cast<std::size_t>(size)});
    if (size == 0 || (size < 0 && errno != EAGAIN)) close_fd(fd);
    return std::max<ssize_t>(size, 0);
  }

  // A command is over when it ends, even if a server that it has left behind keeps the pipes, or fills them.
  void reap() {
    signalfd_siginfo event{};
    check(::read(child_events_, &event, sizeof event), "read a signal");
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != child_) continue;
      for (std::size_t passed = 0, more = 1; more > 0 && passed < 2 * input_window; passed += more) {
        more = pass_output(out_, Kind::out) + pass_output(err_, Kind::err);
      }
      finish(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
  }

  void finish(int status) {
    for (int* fd : {&in_, &out_, &err_}) close_fd(*fd);
    input_.clear();
    child_ = -1;
    is_busy_ = is_terminal_ = input_has_ended_ = false;
    send(Kind::exit, std::to_string(status));
  }

  FrameReader frames_;
  std::array<char, 65536> buffer_{};
  int child_events_ = -1;
  std::time_t last_sent_ = 0;

  // The job.
  bool is_busy_ = false;
  bool is_terminal_ = false;
  pid_t child_ = -1;
  int in_ = -1;
  int out_ = -1;
  int err_ = -1;
  std::string input_;
  bool input_has_ended_ = false;
};

}  // namespace

void serve() {
  Server().run();
}

}  // namespace vprov::agent
