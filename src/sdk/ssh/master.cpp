#include "sdk/ssh/master.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "base/formats/digest.h"
#include "base/formats/proc_tables.h"
#include "base/text.h"
#include "sdk/net/socket_folder.h"

namespace vprov::ssh {
namespace {

fs::path masters_folder() {
  auto folder = socket_folder("ssh");
  make_socket_folder(folder);
  return folder;
}

// Its number and its start time, since numbers are used again. Empty unless it is an ssh.
std::string identity_of_ssh(int pid) {
  std::ifstream file(fmt::format("/proc/{}/stat", pid));
  std::string line;
  std::getline(file, line);
  const auto process = ProcessStat::parse(line);
  return process && process->name == "ssh" ? fmt::format("{} {}", pid, process->start_time) : "";
}

void end_ssh(const std::string& identity) {
  const int pid = std::atoi(identity.c_str());
  const Fd process(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!process || identity_of_ssh(pid) != identity) return;
  ::syscall(SYS_pidfd_send_signal, process.get(), SIGTERM, nullptr, 0);
  pollfd ended{process.get(), POLLIN, 0};
  ::poll(&ended, 1, 2000);
}

}  // namespace

Master::Master(const fs::path& machine_folder)
    : socket_(masters_folder() / hex_digest(machine_folder.string()).substr(0, 24)) {}

Program Master::client(const std::vector<std::string>& words) const {
  Program program{.argv = {"ssh", "-F/dev/null", "-S", socket_, "-oProxyCommand=false", "-T", "guest"}};
  program.argv.insert(program.argv.end(), words.begin(), words.end());
  return program;
}

void Master::retire() const {
  const auto said = fs::exists(socket_) ? capture(client({"-O", "check"})).err : "";
  if (const auto pid = said.find("pid="); pid != std::string::npos) {
    write_all(open_file(retired_file(), O_WRONLY | O_CREAT | O_APPEND),
              identity_of_ssh(std::stoi(said.substr(pid + 4))) + "\n");
    capture(client({"-O", "stop"}));
  }
  fs::remove(socket_);
  fs::remove(record_file());
}

void Master::end() const {
  retire();
  if (!fs::exists(retired_file())) return;
  for (const auto& identity : split(read_file(retired_file()), '\n')) end_ssh(identity);
  fs::remove(retired_file());
}

}  // namespace vprov::ssh
