#include "ops/guest/shared_input.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

#include "base/error.h"
#include "base/stop.h"
#include "base/streams/live_input.h"
#include "base/streams/unix_socket.h"
#include "base/workers.h"

namespace vprov::ops {
namespace {

bool await_ready(int fd, short events, const StopSignal& stop) {
  std::array<pollfd, 2> fds{{{fd, events, 0}, {stop.fd(), POLLIN, 0}}};
  return TEMP_FAILURE_RETRY(::poll(fds.data(), fds.size(), -1)) > 0 && fds[1].revents == 0;
}

bool send_whole(const Fd& fd, std::string_view bytes, const StopSignal& stop) {
  while (!bytes.empty() && await_ready(fd.get(), POLLOUT, stop)) {
    const auto sent = ::send(fd.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EAGAIN) break;
    if (sent > 0) bytes.remove_prefix(sent);
  }
  return bytes.empty();
}

void copy_input(const std::stop_token& token, std::vector<Fd> writers) {
  const StopSignal stop(token);
  const LiveInput input({}, STDIN_FILENO);
  while (!writers.empty() && await_ready(input.fd(), POLLIN, stop)) {
    const auto bytes = input.read_some();
    if (bytes.empty()) return;
    std::erase_if(writers, [&](const Fd& writer) { return !send_whole(writer, bytes, stop); });
  }
}

}  // namespace

bool SharedInput::is_offered() {
  struct stat input {};
  struct stat nothing {};
  if (::fstat(STDIN_FILENO, &input) != 0 || ::isatty(STDIN_FILENO) != 0) return false;
  return !S_ISCHR(input.st_mode) || ::stat("/dev/null", &nothing) != 0 || input.st_rdev != nothing.st_rdev;
}

SharedInput::SharedInput(std::size_t readers) {
  std::vector<Fd> writers;
  while (writers.size() < readers) {
    auto [reader, writer] = socket_pair();
    readers_.push_back(std::move(reader));
    writers.push_back(std::move(writer));
  }
  copier_ = std::jthread(copy_input, std::move(writers));
}

RecordedInput::RecordedInput()
    : file_(open_file(TemporaryFolder().path() / "input", O_RDWR | O_CREAT)),
      recorder_([this](const std::stop_token& token) { record(token); }) {}

RecordedInput::Replay RecordedInput::replay() {
  auto [reader, writer] = socket_pair();
  const auto feeder = [this](const std::stop_token& token, Fd own) { feed(token, std::exchange(own, {})); };
  return {std::move(reader), std::jthread(feeder, std::move(writer))};
}

void RecordedInput::check() {
  const std::lock_guard lock(mutex_);
  if (problems_.empty()) return;
  throw Error("the command got only a part of the input: " + problems_.front().what,
              "Make room in the temporary folder, or set TMPDIR.");
}

void RecordedInput::record(const std::stop_token& token) {
  const StopSignal stop(token);
  const LiveInput input({}, STDIN_FILENO);
  std::unique_lock lock(mutex_);
  while (!ended_ && changed_.wait(lock, token, [&] { return wanted_; })) {
    lock.unlock();
    const auto bytes = await_ready(input.fd(), POLLIN, stop) ? input.read_some() : "";
    lock.lock();
    problems_ = problems_of([&] { write_all(file_, bytes); });
    if (problems_.empty()) size_ += std::ssize(bytes);
    ended_ = bytes.empty() || !problems_.empty();
    wanted_ = false;
    changed_.notify_all();
  }
}

void RecordedInput::feed(const std::stop_token& token, const Fd& writer) {
  const StopSignal stop(token);
  std::array<char, 65536> buffer;
  for (off_t sent = 0;;) {
    std::unique_lock lock(mutex_);
    if (sent == size_) {
      wanted_ = true;
      changed_.notify_all();
      changed_.wait(lock, token, [&] { return sent < size_ || ended_; });
    }
    const auto count = ::pread(file_.get(), buffer.data(), std::min(std::ssize(buffer), size_ - sent), sent);
    lock.unlock();
    if (count <= 0 || !send_whole(writer, {buffer.data(), static_cast<std::size_t>(count)}, stop)) return;
    sent += count;
  }
}

}  // namespace vprov::ops
