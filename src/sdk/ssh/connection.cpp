#include "sdk/ssh/connection.h"

#include <fcntl.h>
#include <fmt/core.h>

#include "base/deadline.h"
#include "base/environment.h"
#include "base/formats/digest.h"
#include "base/streams/tail.h"
#include "base/text.h"

namespace vprov::ssh {
namespace {

// sshd reads these once, at login. A login that predates a change in them would lack a new group or limit.
constexpr const char* login_files_command =
    "exec sh -c 'echo; cat /etc/passwd /etc/group /etc/environment /etc/default/locale "
    "/etc/security/limits.conf /etc/security/limits.d/* 2>/dev/null | cksum; true'";

// Tells this command's records from those of earlier ones, even if they had the same process id.
const std::string& this_command() {
  static const auto token = random_hex(8);
  return token;
}

// What precedes it is the chatter of the user's shell.
std::string last_line_of(const std::string& output) {
  const auto text = trim(output);
  return std::string(text.substr(text.rfind('\n') + 1));
}

}  // namespace

Captured capture_within(Seconds timeout, const Program& program, const std::stop_token& stop) {
  const Deadline deadline(timeout, stop);
  Captured result;
  const auto listen = [&](Stream stream, std::string_view bytes) {
    keep_tail(stream == Stream::out ? result.out : result.err, bytes);
  };
  try {
    result.status = run_program(program, {.output = listen, .stop = deadline.token()});
  } catch (const Cancelled&) {
    if (!deadline.has_passed()) throw;
    return {.status = 255, .err = "no answer in time"};
  }
  return result;
}

Connection::Connection(Login login) : login_(std::move(login)), master_(login_.folder) {}

std::optional<std::string> Connection::renew(Seconds timeout, const std::stop_token& stop) {
  const auto held = lock();
  return log_in(timeout, stop);
}

std::vector<std::string> Connection::open(const std::stop_token& stop) {
  const auto held = lock();
  for (int attempt = 1; !is_current(stop); ++attempt) {
    const auto failure = log_in(Seconds(login_.settings.integer("connect_timeout", 15) + 60), stop);
    if (!failure) break;
    const bool busy = failure->find("banner exchange") != std::string::npos;
    if (busy && attempt < 4) continue;
    throw Error(
        fmt::format("cannot log in to {} as {}: {}", login_.name(), login_.user, *failure),
        fmt::format("Check config.ssh, or restart the machine with 'vprov reload {}'.", login_.machine));
  }
  return {"-S", master_.socket(), "-oControlMaster=no", "-oClearAllForwardings=yes"};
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

std::optional<std::string> Connection::log_in(Seconds timeout, const std::stop_token& stop) {
  master_.retire();
  auto program = login_.client(login_.unattended(
      {"-S", master_.socket(), "-oControlMaster=yes", "-oControlPersist=1h", "-oClearAllForwardings=yes"}));
  program.argv.insert(program.argv.end(), {"--", login_.host, login_files_command});
  // Paths in proxy_command start at the project, which may be gone.
  if (fs::is_directory(login_.root)) program.folder = login_.root;
  const auto answer = capture_within(timeout, program, stop);
  if (answer.status == 0) {
    record(digest_with(answer.out));
    return std::nullopt;
  }
  master_.retire();
  const auto said = replace_all(trim(answer.err.empty() ? answer.out : answer.err), "\r", "");
  return said.empty() ? fmt::format("ssh ended with status {}", answer.status) : said;
}

// Each vprov command looks once. Within one, the login stays, as it does in Vagrant until `reset:`.
bool Connection::is_current(const std::stop_token& stop) {
  if (!fs::exists(master_.socket()) || !fs::exists(master_.record_file())) return false;
  const auto recorded = split(read_file(master_.record_file()), ' ');
  if (recorded.size() != 2) return false;
  if (recorded[0] == this_command()) return true;
  const auto answer = capture_within(Seconds(login_.settings.integer("connect_timeout", 15)),
                                     master_.client({login_files_command}), stop);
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
  write_all(open_file(master_.record_file(), O_WRONLY | O_CREAT | O_TRUNC),
            fmt::format("{} {}", this_command(), digest));
}

FileLock Connection::lock() const {
  return FileLock::wait_for(login_.folder / "ssh" / "connection.lock");
}

void disconnect(const Instance& machine) {
  Master(machine.folder).end();
}

}  // namespace vprov::ssh
