#include "sdk/ssh/remote_host.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <unistd.h>

#include <map>
#include <mutex>
#include <optional>
#include <sstream>

#include "base/formats/digest.h"
#include "base/interruption.h"
#include "base/streams/unix_socket.h"
#include "base/text.h"
#include "sdk/ssh/connection.h"

namespace vprov::ssh {
namespace {

using Clock = std::chrono::steady_clock;

bool hangs_up(const Fd& fd, int milliseconds) {
  pollfd watched{fd.get(), POLLRDHUP, 0};
  return ::poll(&watched, 1, milliseconds) > 0;
}

// Of a vprov that was killed just as it had one made.
void remove_stale_forwards(const fs::path& folder) {
  std::error_code gone;
  for (const fs::path& path : fs::directory_iterator(folder, gone)) {
    if (path.extension().string().starts_with(".to-") && !fs::exists(folder / path.stem(), gone))
      fs::remove(path, gone);
  }
}

// Ctrl-C ends it, whoever asks. What clears up afterwards waits only for a host that is there.
Captured start_master(const Program& ssh, const std::stop_token& stop) {
  const auto interruption = coming_interruption();
  const std::stop_source either;
  const auto give_up = [&] { either.request_stop(); };
  const std::stop_callback on_stop(stop, give_up);
  const std::stop_callback on_interruption(interruption, give_up);
  return capture_within(Seconds(interruption.stop_possible() ? 90 : 3), ssh, either.get_token());
}

// sshd hangs up before its first word while too many logins are under way.
bool is_turned_away(const Captured& answer) {
  return answer.status != 0 && answer.err.find("kex_exchange_identification") != std::string::npos;
}

bool is_refused(const Captured& answer) {
  return answer.err.find("Permission denied (") != std::string::npos ||
         answer.err.find("authentication failures") != std::string::npos;
}

// Where a login takes a password or a second factor, people keep one open by ControlMaster.
std::optional<fs::path> users_own_master(Program ssh, const std::stop_token& stop) {
  std::erase(ssh.argv, "-oControlPath=none");
  ssh.argv.insert(ssh.argv.begin() + 1, "-G");
  for (const auto& line : split(capture(ssh, {}, stop).out, '\n')) {
    constexpr std::string_view keyword = "controlpath ";
    if (line.starts_with(keyword) && connect_to_socket(line.substr(keyword.size())))
      return fs::absolute(line.substr(keyword.size()));
  }
  return std::nullopt;
}

Error login_failure(const std::string& name, const std::string& ssh, const Captured& answer) {
  const auto lines = split(replace_all(trim(answer.err), "\r", ""), '\n');
  const auto says = [&](std::string_view words) { return answer.err.find(words) != std::string::npos; };
  if (says("IDENTIFICATION HAS CHANGED")) {
    return Error(
        fmt::format("the host key of {} has changed", name),
        fmt::format("Someone may be in between. If the host was given a new key, `{}` shows how to forget "
                    "the old one.",
                    ssh));
  }
  if (says("Host key verification failed")) {
    return Error(fmt::format("the host key of {} is not known", name),
                 fmt::format("Run `{}` once, and accept the key if it is that host's.", ssh));
  }
  auto said =
      trim(answer.err).empty() ? fmt::format("ssh ended with status {}", answer.status) : lines.back();
  if (answer.status != 255 || is_refused(answer)) {
    return Error(fmt::format("{} refused the login: {}", name, said),
                 fmt::format("`{}` must work without a question. Load your key with ssh-add, or install it "
                             "there with ssh-copy-id.",
                             ssh));
  }
  return Error(
      fmt::format("cannot reach {} over SSH: {}", name, join(lines, "; ") + (lines.empty() ? said : "")),
      fmt::format("Check that the host is up and that `{}` works, then try again.", ssh));
}

}  // namespace

struct RemoteHost::Shared {
  Master master{random_hex(16)};
  std::mutex mutex;
  // A master lasts while it has a client. This is one, which goes with vprov however that ends.
  std::shared_ptr<Fd> hold;
  struct Forward {
    Fd socket_file;         // It is in no folder, since ssh would leave it there.
    std::size_t login = 0;  // The one that carries it.
  };
  std::map<std::string, Forward> forwards;  // By target.
  std::size_t logins = 0;
  // A failure holds for a moment, so that many callers do not each wait for a host that is away.
  std::optional<Error> failure;
  Clock::time_point failed_at;

  fs::path socket_for(const std::string& target) const {
    return fmt::format("{}.to-{}", master.socket().string(), hex_digest(target).substr(0, 8));
  }
  std::string forward_for(const std::string& target) const {
    return fmt::format("-L{}:{}", socket_for(target).string(), target);
  }
  std::shared_ptr<Fd> current_hold() {
    const std::scoped_lock lock(mutex);
    return hold;
  }
};

RemoteHost::RemoteHost(Address address) : address_(std::move(address)), shared_(std::make_unique<Shared>()) {
  for (const auto& word : {address_.host, address_.user}) {
    if (word.starts_with('-') || word.find_first_of(" \t\r\n'\"`$;&|<>(){}") != std::string::npos) {
      throw Error(fmt::format("'{}' cannot be a host or a user for ssh", word),
                  "Correct the engine's address.");
    }
  }
}

RemoteHost::~RemoteHost() {
  if (!shared_->hold) return;
  try {
    const bool is_the_users = fs::is_symlink(shared_->master.socket());
    if (!is_the_users) vprov::capture(shared_->master.client({"-O", "stop"}));
    for (const auto& [target, forward] : shared_->forwards) {
      if (is_the_users)
        vprov::capture(shared_->master.client({"-O", "cancel", shared_->forward_for(target)}));
    }
    fs::remove(shared_->master.socket());
  } catch (const std::exception&) {
    // The master ends by itself soon.
  }
}

std::string RemoteHost::name() const {
  return (address_.user.empty() ? "" : address_.user + "@") + address_.host +
         (address_.port == 0 ? "" : fmt::format(":{}", address_.port));
}

Program RemoteHost::client(const std::vector<std::string>& first) const {
  Program program{.argv = {address_.program}};
  auto& argv = program.argv;
  argv.insert(argv.end(), first.begin(), first.end());
  argv.insert(argv.end(), address_.options.begin(), address_.options.end());
  if (!address_.user.empty()) argv.insert(argv.end(), {"-l", address_.user});
  if (address_.port != 0) argv.push_back(fmt::format("-p{}", address_.port));
  if (!address_.key_file.empty()) argv.push_back("-oIdentityFile=" + config_path(address_.key_file));
  if (!address_.proxy_command.empty()) argv.push_back("-oProxyCommand=" + address_.proxy_command);
  argv.insert(argv.end(), {"-T", "-x", "-oBatchMode=yes", "-oLogLevel=ERROR", "-oControlPath=none",
                           "-oRemoteCommand=none", "-oPermitLocalCommand=no", "-oClearAllForwardings=yes",
                           "-oConnectTimeout=20", "-oServerAliveInterval=5", "-oServerAliveCountMax=5", "--",
                           address_.host});
  return program;
}

void RemoteHost::connect(const std::stop_token& stop) {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->hold && !hangs_up(*shared_->hold, 0)) return;
  const Seconds failure_holds(interruption_source().stop_requested() ? 20 : 1);
  if (shared_->failure && Clock::now() - shared_->failed_at < failure_holds) throw Error(*shared_->failure);
  try {
    log_in(stop);
  } catch (const Error& failure) {
    shared_->failure = failure;
    shared_->failed_at = Clock::now();
    throw;
  }
}

void RemoteHost::log_in(const std::stop_token& stop) {
  const auto& socket = shared_->master.socket();
  fs::remove(socket);
  remove_stale_forwards(socket.parent_path());
  // With -N, it goes to the background once logged in, and no shell has to start there.
  const auto master = client({"-N", "-f", "-S", socket, "-oControlMaster=yes", "-oControlPersist=3"});
  auto answer = start_master(master, stop);
  for (Seconds pause(0.2); is_turned_away(answer) && pause < Seconds(2); pause *= 2) {
    pause_for(pause, stop);
    answer = start_master(master, stop);
  }
  const auto borrowed = is_refused(answer) ? users_own_master(client({}), stop) : std::nullopt;
  if (borrowed) {
    fs::create_symlink(*borrowed, socket);
  } else if (answer.status != 0) {
    std::vector<std::string> ssh{"ssh"};
    if (address_.port != 0) ssh.insert(ssh.end(), {"-p", std::to_string(address_.port)});
    ssh.push_back((address_.user.empty() ? "" : address_.user + "@") + address_.host);
    throw login_failure(name(), shell_join(ssh), answer);
  }
  auto hold = connect_to_socket(socket);
  if (!hold) throw dropped();
  shared_->hold = std::make_shared<Fd>(std::move(hold));
  ++shared_->logins;
}

bool RemoteHost::has_dropped() {
  const auto hold = shared_->current_hold();
  return hold && hangs_up(*hold, 200);
}

std::size_t RemoteHost::drops() {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->logins - (shared_->hold && !hangs_up(*shared_->hold, 0) ? 1 : 0);
}

Error RemoteHost::dropped() const {
  return Error(fmt::format("the SSH connection to {} was lost", name()),
               "Run the command again once the host can be reached. `vprov up` goes on where it stopped.");
}

std::vector<std::string> RemoteHost::sharing() const {
  return {"-S", shared_->master.socket(), "-oControlMaster=no"};
}

Program RemoteHost::program(const std::vector<std::string>& words, const std::stop_token& stop) {
  connect(stop);
  auto program = client(sharing());
  program.argv.push_back(remote_command(words));
  return program;
}

int RemoteHost::run(const std::vector<std::string>& words, const Streams& streams) {
  const auto ssh = program(words, streams.stop);
  const auto hold = shared_->current_hold();
  const int status = run_program(ssh, streams);
  if (status == 255 && hangs_up(*hold, 200)) throw dropped();
  return status;
}

Captured RemoteHost::capture(const std::vector<std::string>& words, const std::string& input,
                             const std::stop_token& stop) {
  Captured result;
  std::istringstream source(input);
  result.status = run(words, {.input = &source, .output = result.sink(), .stop = stop});
  return result;
}

fs::path RemoteHost::carry(const std::string& target, const std::stop_token& stop) {
  connect(stop);
  const std::scoped_lock lock(shared_->mutex);
  auto& [socket_file, login] = shared_->forwards[target];
  if (!socket_file) socket_file = open_file("/dev/null", O_PATH);
  auto path = fmt::format("/proc/{}/fd/{}", ::getpid(), socket_file.get());
  if (login == shared_->logins) return path;
  const auto socket = shared_->socket_for(target);
  fs::remove(socket);
  const auto forward = shared_->forward_for(target);
  const auto answer = capture_within(Seconds(30), shared_->master.client({"-O", "forward", forward}), stop);
  if (answer.status != 0) {
    if (hangs_up(*shared_->hold, 200)) throw dropped();
    throw Error(fmt::format("cannot forward to {} on {}: {}", target, name(), trim(answer.err)),
                "Check the engine's address.");
  }
  if (::dup3(open_file(socket, O_PATH).get(), socket_file.get(), O_CLOEXEC) < 0)
    throw_errno("cannot keep " + socket.string());
  fs::remove(socket);
  login = shared_->logins;
  return path;
}

std::string RemoteHost::proxy_command(const std::vector<std::string>& first) const {
  // ssh expands % in a ProxyCommand, so only the target's is left single.
  auto words = client(first).argv;
  for (auto& word : words) word = replace_all(word, "%", "%%");
  words.insert(words.begin() + 1, {"-W", "[%h]:%p"});
  return shell_join(words);
}

std::string RemoteHost::proxy_command() const {
  return proxy_command({});
}

std::string RemoteHost::shared_proxy_command() const {
  return proxy_command(sharing());
}

}  // namespace vprov::ssh
