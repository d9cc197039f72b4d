#include "ssh/connection.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <thread>

#include "base/digest.h"
#include "base/environment.h"
#include "base/text.h"

namespace vprov::ssh {
namespace {

// sshd reads these once, at login. A login that predates a change in them would lack a new group or limit.
constexpr const char* login_files_command =
    "exec sh -c 'echo; cat /etc/passwd /etc/group /etc/environment /etc/default/locale "
    "/etc/security/limits.conf /etc/security/limits.d/* 2>/dev/null | cksum; true'";

// A socket's path must fit in about 100 bytes, which a machine's folder need not. It depends on no variable,
// so that every command finds it.
fs::path socket_for(const fs::path& machine_folder) {
  const fs::path folder = fmt::format("/tmp/vprov-ssh-{}", ::geteuid());
  make_private_folder(folder);
  struct stat status {};
  if (::lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != ::geteuid() ||
      (status.st_mode & 077) != 0) {
    throw Error(fmt::format("{} is not a folder that only you can use", folder.string()),
                "vprov keeps its SSH connections there. Remove it.");
  }
  return folder / hex_digest(machine_folder.string()).substr(0, 24);
}

fs::path record_beside(const fs::path& socket) {
  return socket.string() + ".login";
}

// An ssh that talks to the master and, failing that, to nobody.
Program master_only(const fs::path& socket, const std::vector<std::string>& words) {
  Program program{.argv = {"ssh", "-F/dev/null", "-S", socket, "-oProxyCommand=false", "-T", "guest"}};
  program.argv.insert(program.argv.end(), words.begin(), words.end());
  return program;
}

void forget_master(const fs::path& socket) {
  fs::remove(socket);
  fs::remove(record_beside(socket));
}

// The master ends by itself once its last session has.
void retire_master(const fs::path& socket) {
  if (fs::exists(socket)) capture(master_only(socket, {"-O", "stop"}));
  forget_master(socket);
}

Captured capture_within(Seconds patience, const Program& program, const std::stop_token& stop) {
  std::stop_source either;
  const std::stop_callback relay(stop, [&] { either.request_stop(); });
  const std::jthread timer([&](const std::stop_token& finished) {
    try {
      pause_for(patience, finished);
      either.request_stop();
    } catch (const Cancelled&) {
      return;
    }
  });
  // Of a guest that talks without end, only the end is kept.
  Captured result;
  const auto keep_tail = [&](Stream stream, std::string_view bytes) {
    auto& text = (stream == Stream::out ? result.out : result.err) += bytes;
    text.erase(0, text.size() - std::min<std::size_t>(text.size(), 2000));
  };
  try {
    result.status = run_program(program, {.output = keep_tail, .stop = either.get_token()});
  } catch (const Cancelled&) {
    if (stop.stop_requested()) throw;
    return {.status = 255, .err = "no answer in time"};
  }
  return result;
}

// What precedes it is the chatter of the user's shell.
std::string last_line_of(const std::string& output) {
  const auto text = trim(output);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace

Connection::Connection(Login login) : login_(std::move(login)), socket_(socket_for(login_.folder)) {}

std::optional<std::string> Connection::renew(Seconds patience, const std::stop_token& stop) {
  const auto held = lock();
  return log_in(patience, stop);
}

std::vector<std::string> Connection::open(const std::stop_token& stop) {
  const auto held = lock();
  if (!is_as_new(stop)) {
    if (const auto failure = log_in(Seconds(login_.settings.integer("connect_timeout", 15) + 60), stop)) {
      throw Error(
          fmt::format("cannot log in to {} as {}: {}", login_.machine, login_.user, *failure),
          fmt::format("Check config.ssh, or restart the machine with `vprov reload {}`.", login_.machine));
    }
  }
  return {"-S", socket_, "-oControlMaster=no", "-oClearAllForwardings=yes"};
}

// It has the credentials too: when sshd allows the master no more sessions, ssh logs in by itself.
Program Connection::client(const std::stop_token& stop) {
  return login_.client(login_.unattended(open(stop)));
}

Program Connection::program(const std::string& command, const std::stop_token& stop) {
  auto program = client(stop);
  program.argv.insert(program.argv.end(), {"--", login_.host, command});
  return program;
}

std::optional<std::string> Connection::log_in(Seconds patience, const std::stop_token& stop) {
  retire_master(socket_);
  auto master = login_.client(login_.unattended(
      {"-S", socket_, "-oControlMaster=yes", "-oControlPersist=1h", "-oClearAllForwardings=yes"}));
  master.argv.insert(master.argv.end(), {"--", login_.host, login_files_command});
  // Paths in proxy_command start at the project, which may be gone.
  if (fs::is_directory(login_.root)) master.folder = login_.root;
  const auto answer = capture_within(patience, master, stop);
  if (answer.status == 0) {
    record(digest_with(answer.out));
    return std::nullopt;
  }
  retire_master(socket_);
  const auto said = replace_all(trim(answer.err.empty() ? answer.out : answer.err), "\r", "");
  return said.empty() ? fmt::format("ssh ended with status {}", answer.status) : said;
}

// Each vprov command looks once. Within one, the login stays, as it does in Vagrant until `reset:`.
bool Connection::is_as_new(const std::stop_token& stop) {
  if (!fs::exists(socket_) || !fs::exists(record_beside(socket_))) return false;
  const auto recorded = split(read_file(record_beside(socket_)), ' ');
  if (recorded.size() != 2) return false;
  if (recorded[0] == std::to_string(::getpid())) return true;
  const auto answer = capture_within(Seconds(login_.settings.integer("connect_timeout", 15)),
                                     master_only(socket_, {login_files_command}), stop);
  if (answer.status != 0 || digest_with(answer.out) != recorded[1]) return false;
  record(recorded[1]);
  return true;
}

// All that a login fixes for as long as it lasts.
std::string Connection::digest_with(const std::string& login_files) const {
  auto facts = fmt::format("{} {} {} {}", login_.user, login_.host, login_.port, last_line_of(login_files));
  for (const auto& setting : login_.settings.values) facts += setting.name + to_text(setting.value);
  if (login_.settings.flag("forward_agent")) facts += environment("SSH_AUTH_SOCK").value_or("");
  return hex_digest(facts);
}

void Connection::record(const std::string& digest) const {
  write_all(open_file(record_beside(socket_), O_WRONLY | O_CREAT | O_TRUNC),
            fmt::format("{} {}", ::getpid(), digest));
}

FileLock Connection::lock() const {
  return FileLock::wait_for(login_.folder / "ssh" / "connection.lock");
}

void disconnect(const Instance& machine) {
  const auto socket = socket_for(machine.folder);
  if (fs::exists(socket)) {
    const auto said = capture(master_only(socket, {"-O", "check"})).err;
    const auto pid = said.find("pid=");
    if (pid != std::string::npos) {
      const Fd master(static_cast<int>(::syscall(SYS_pidfd_open, std::stoi(said.substr(pid + 4)), 0)));
      capture(master_only(socket, {"-O", "exit"}));
      pollfd ended{master.get(), POLLIN, 0};
      if (master) ::poll(&ended, 1, 2000);
    }
  }
  forget_master(socket);
}

}  // namespace vprov::ssh
