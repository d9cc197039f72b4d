// Process 1: moves the container into a copy of its image that lies on the machine's disk.
#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "agent.h"

namespace vprov::agent {
namespace {

constexpr const char* entered_mark = "/dev/vprov-entered";
constexpr const char* exec_mark = "/dev/vprov-exec";
constexpr const char* image_view = "/dev/vprov-image";
constexpr useconds_t short_pause = 10'000;

void bind_mount(const std::string& from, const std::string& to, unsigned long flags) {
  make_folders(to);
  check(::mount(from.c_str(), to.c_str(), nullptr, MS_BIND | flags, nullptr), "mount " + from + " at " + to);
}

bool succeeds(const Fields& fields) {
  const pid_t child = ::fork();
  check(child, "start a process");
  if (child == 0) become(fields);
  int status = 0;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

// Only a whole copy gets the name `root`.
void copy_image(const std::string& folder) {
  const auto draft = folder + "/draft";
  bind_mount("/", image_view, 0);  // Without what is mounted in it.
  if (!succeeds({"arg=sh", "arg=-c", R"(arg=rm -rf "$1" && cp -a "$0/." "$1")",
                 std::string("arg=") + image_view, "arg=" + draft})) {
    ::errx(1, "cannot copy the image to the machine's disk, which takes sh, rm and cp, and room for it");
  }
  ::umount2(image_view, MNT_DETACH);
  ::rmdir(image_view);
  ::rmdir((draft + disk_folder).c_str());
  check(::rename(draft.c_str(), (folder + "/root").c_str()), "name the copy of the image");
}

// Container runtimes' filters refuse pivot_root. What is mounted on top of / is the root of later execs too.
void switch_root(const std::string& root) {
  bind_mount(root, root, 0);
  // As on any root disk, setuid programs must work. An engine that refuses leaves it as it was.
  ::mount(nullptr, root.c_str(), nullptr, MS_REMOUNT | MS_BIND, nullptr);
  for (const std::string folder : {"/proc", "/sys", "/dev"}) bind_mount(folder, root + folder, MS_REC);
  check(::chdir(root.c_str()), "enter " + root);
  check(::mount(".", "/", nullptr, MS_MOVE, nullptr), "make the disk the root");
  check(::chroot("."), "change the root");
  check(::chdir("/"), "enter the root");
}

// A pod that was deleted by force may still be at work.
void lock_disk(const std::string& folder) {
  const int lock = ::open((folder + "/lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  check(lock, "write to the machine's disk");
  ::flock(lock, LOCK_EX);
}

// vprov gives up the disk of such a machine, so neither one missing folder nor a failing disk counts.
bool has_lost_its_files(const std::string& root) {
  const auto is_missing = [&](const char* path) { return !exists(root + path) && errno == ENOENT; };
  return is_missing("/var/lib/vprov") && is_missing("/etc");
}

// It keeps the disk's lock too, which process 1 would drop in becoming systemd.
void stop_when_files_are_lost(int signal) {
  if (::fork() != 0) return;
  while (!has_lost_its_files("")) ::sleep(1);
  ::kill(1, signal);
  ::_exit(0);
}

[[noreturn]] void boot_systemd(const Fields& command) {
  stop_when_files_are_lost(SIGRTMIN + 13);  // A halt that runs no program.
  check(::unshare(CLONE_NEWCGROUP), "make a cgroup namespace");
  make_folders("/run");
  check(::mount("tmpfs", "/run", "tmpfs", MS_NOSUID | MS_NODEV, "mode=755"), "mount /run");
  become(command);
}

// The kubelet kills what is left after the grace period.
[[noreturn]] void end_all(int status) {
  ::kill(-1, SIGTERM);
  for (; ::kill(-1, 0) == 0; ::usleep(short_pause)) {
    while (::waitpid(-1, nullptr, WNOHANG) > 0) continue;
  }
  ::_exit(status);
}

// The machine runs until its command ends, if it has one.
[[noreturn]] void supervise(const Fields& command) {
  stop_when_files_are_lost(SIGTERM);
  sigset_t signals;
  ::sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGCHLD}) ::sigaddset(&signals, signal);
  ::sigprocmask(SIG_BLOCK, &signals, nullptr);
  const pid_t main = values_of(command, "arg").empty() ? -1 : ::fork();
  if (main == 0) become(command);
  while (::sigwaitinfo(&signals, nullptr) != SIGTERM) {
    int status = 0;
    for (pid_t child = 0; (child = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (child == main) end_all(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
    }
  }
  end_all(0);
}

// A vprov that is killed while it writes leaves a part, without the last field.
Fields await_command() {
  for (;;) {
    auto fields = unpack(read_text(boot_fifo));
    if (fields.empty() || fields.back() != "end=") continue;
    ::unlink(boot_fifo);
    return fields;
  }
}

// Process 1 gets only the signals that it handles.
void end_at_sigterm() {
  std::signal(SIGTERM, [](int /*signal*/) { ::_exit(0); });
}

}  // namespace

void await_first_exec() {
  end_at_sigterm();
  while (!exists(exec_mark)) ::usleep(5 * short_pause);
}

void init(const std::string& disk_id, bool is_new) {
  end_at_sigterm();
  ::umask(022);
  const auto folder = std::string(disk_folder) + "/" + disk_id;
  if (!is_new && has_lost_its_files(folder + "/root")) ::errx(files_are_gone, "its files are gone");
  make_folders(folder);
  ::chmod(folder.c_str(), 0700);  // The node's users must not get at the guest's setuid programs.
  lock_disk(folder);
  if (!exists(folder + "/root")) copy_image(folder);

  const auto resolver = read_text("/etc/resolv.conf");
  switch_root(folder + "/root");
  update_file("resolv.conf", resolver);
  update_file("hosts", "127.0.0.1\tlocalhost\n::1\tlocalhost ip6-localhost ip6-loopback\n");
  check(::mkfifo(boot_fifo, 0600), "create a FIFO");
  write_text(entered_mark, "");

  const auto command = await_command();
  if (!values_of(command, "systemd").empty()) boot_systemd(command);
  supervise(command);
}

void enter_machine() {
  if (!exists(exec_mark)) write_text(exec_mark, "");
  for (int turn = 1; !exists(entered_mark); ++turn) {
    ::usleep(5 * short_pause);
    if (turn % (20 * heartbeat_seconds) == 0) send_all(STDOUT_FILENO, encode(Kind::heartbeat));
  }
  // This process may have started in the image. It goes on in the image's working folder.
  std::string folder(4096, '\0');
  const char* known = ::getcwd(folder.data(), folder.size());
  check(::setns(::open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC), CLONE_NEWNS), "enter the machine");
  if (known == nullptr || ::chdir(known) < 0) check(::chdir("/"), "enter /");
}

// SIGTERM would only make systemd start itself again. This process ends with the container.
void shut_down() {
  if (read_text("/proc/1/comm") != "systemd\n") return;
  ::kill(1, SIGRTMIN + 3);
  for (;;) ::pause();
}

}  // namespace vprov::agent
