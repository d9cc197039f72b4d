// libvirtd runs this as root in virtiofsd's place, and it runs virtiofsd as the user. So the guest can do
// nothing in a folder that the user could not, whatever its root does, and with any version of virtiofsd.
// The folder that libvirt names holds only the file `share`: see engine/folders/virtiofsd.h.
// For a session daemon, vprov runs it as the user, with --socket-path, and it goes on in the background.
#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <linux/securebits.h>
#include <pwd.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace {

// Where virtiofsd finds the folder. It is in this process's own mount namespace, and has no comma.
const std::string served = "/tmp";

void require(bool succeeded, const std::string& action) {
  if (succeeded) return;
  std::perror(("vprov-virtiofsd: cannot " + action).c_str());
  std::exit(1);
}

struct Share {
  std::string program;
  std::string folder;
  std::string hidden;  // Relative to `folder`, or empty.
  std::string access;  // "ro" or "rw".
  std::string guest_user;
  std::string guest_group;
  uid_t user = 0;
  gid_t group = 0;
};

// It acts for whoever wrote the file, and in root's place for the folder's owner.
Share read_share(const std::string& path) {
  Share share;
  std::ifstream file(path);
  for (auto* field : {&share.program, &share.folder, &share.hidden, &share.access}) {
    std::getline(file, *field, '\0');
  }
  std::getline(std::getline(file, share.guest_user, ':'), share.guest_group, '\0');
  struct stat status {};
  require(file && ::stat(path.c_str(), &status) == 0, "read " + path);
  if (status.st_uid == 0) require(::stat(share.folder.c_str(), &status) == 0, "find " + share.folder);
  share.user = status.st_uid;
  share.group = status.st_gid;
  return share;
}

// Root's capabilities stay, for the mounts.
void become_user(const Share& share) {
  const auto* account = ::getpwuid(share.user);
  require((account != nullptr ? ::initgroups(account->pw_name, share.group) : ::setgroups(0, nullptr)) == 0 &&
              ::prctl(PR_SET_SECUREBITS, SECBIT_NO_SETUID_FIXUP) == 0 &&
              ::setresgid(share.group, share.group, share.group) == 0 &&
              ::setresuid(share.user, share.user, share.user) == 0 && ::prctl(PR_SET_DUMPABLE, 1) == 0,
          "become the user");
}

void mount_folder(const Share& share) {
  require(::unshare(CLONE_NEWNS) == 0 && ::mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
              ::mount(share.folder.c_str(), served.c_str(), nullptr, MS_BIND | MS_REC, nullptr) == 0,
          "mount " + share.folder);
  if (!share.hidden.empty()) {
    require(::mount("tmpfs", (served + "/" + share.hidden).c_str(), "tmpfs", MS_RDONLY, "mode=555") == 0,
            "hide " + share.hidden);
  }
  mount_attr read_only{.attr_set = MOUNT_ATTR_RDONLY};
  require(share.access == "rw" ||
              ::mount_setattr(AT_FDCWD, served.c_str(), AT_RECURSIVE, &read_only, sizeof read_only) == 0,
          "make the folder read-only");
}

void write_setting(const std::string& path, const std::string& text) {
  require(static_cast<bool>(std::ofstream(path) << text << std::flush), "write " + path);
}

// In it the user has the ids of the guest's user, so that is who owns the files in the guest's eyes.
// virtiofsd's own sandbox needs capabilities, and these reach no further than the namespace.
void enter_user_namespace(const Share& share) {
  require(::unshare(CLONE_NEWUSER) == 0, "make a user namespace");
  write_setting("/proc/self/setgroups", "deny");
  write_setting("/proc/self/uid_map", share.guest_user + " " + std::to_string(share.user) + " 1");
  write_setting("/proc/self/gid_map", share.guest_group + " " + std::to_string(share.group) + " 1");

  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> sets{};
  require(::syscall(SYS_capget, &header, sets.data()) == 0, "read the capabilities");
  for (auto& set : sets) set.inheritable = set.permitted;
  require(::syscall(SYS_capset, &header, sets.data()) == 0, "keep the capabilities");
  for (int capability = 0; ::prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, capability, 0, 0) == 0;)
    ++capability;
}

class CallFilter {
 public:
  // The call does nothing, and returns `error`. With 0 it seems to succeed.
  void answer(unsigned call, unsigned error) {
    code_.insert(code_.end(),
                 {load(offsetof(seccomp_data, nr)), {BPF_JMP | BPF_JEQ, 0, 1, call}, result(error)});
  }

  // The same, but only if that argument has one of `bits`.
  void answer_if(unsigned call, std::size_t argument, unsigned bits, unsigned error) {
    const std::size_t low_half = std::endian::native == std::endian::big ? 4 : 0;
    code_.insert(code_.end(), {load(offsetof(seccomp_data, nr)),
                               {BPF_JMP | BPF_JEQ, 0, 3, call},
                               load(offsetof(seccomp_data, args) + 8 * argument + low_half),
                               {BPF_JMP | BPF_JSET, 0, 1, bits},
                               result(error)});
  }

  void install() {
    code_.push_back({BPF_RET, 0, 0, SECCOMP_RET_ALLOW});
    const sock_fprog program{static_cast<unsigned short>(code_.size()), code_.data()};
    require(::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0,
            "filter system calls");
  }

 private:
  static sock_filter load(std::size_t offset) {
    return {BPF_LD | BPF_ABS, 0, 0, static_cast<unsigned>(offset)};
  }
  static sock_filter result(unsigned error) { return {BPF_RET, 0, 0, SECCOMP_RET_ERRNO | error}; }

  std::vector<sock_filter> code_;
};

// virtiofsd would take on the id of each of the guest's users. It stays the one user that it is, and sets no
// bit that would lend that user's rights to others.
void pin_owner(const Share& share) {
  CallFilter filter;
  for (const unsigned call : {SYS_setresuid, SYS_setresgid, SYS_setgroups, SYS_fchown, SYS_fchownat})
    filter.answer(call, 0);
  constexpr unsigned fchmodat2 = 452;  // On every architecture.
  const unsigned lending = S_ISUID | (share.group == 0 ? S_ISGID : 0);
  filter.answer_if(SYS_fchmod, 1, lending, 0);
  filter.answer_if(SYS_fchmodat, 2, lending, 0);
  filter.answer_if(fchmodat2, 2, lending, 0);
  filter.answer_if(SYS_openat, 3, lending, EPERM);
  filter.answer_if(SYS_mknodat, 2, lending, EPERM);
#ifdef SYS_chmod
  filter.answer_if(SYS_chmod, 1, lending, 0);
#endif
  filter.answer(SYS_openat2, ENOSYS);  // A filter cannot see its mode.
  filter.install();
}

// It holds one for each file that the guest has looked at.
void allow_many_open_files() {
  rlimit limit{1'000'000, 1'000'000};
  if (::setrlimit(RLIMIT_NOFILE, &limit) == 0 || ::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

// Returns virtiofsd's option for it.
std::string listen_at(const std::string& path) {
  ::closefrom(STDERR_FILENO + 1);  // It outlives whoever waits for these to close.
  const int socket = ::socket(AF_UNIX, SOCK_STREAM, 0);
  sockaddr_un address{.sun_family = AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  require(
      ::bind(socket, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 && ::listen(socket, 1) == 0,
      "listen at " + path);
  return "--fd=" + std::to_string(socket);
}

// libvirt writes "source=PATH,more", and a comma in the path twice.
std::string source_in(const std::string& options) {
  std::string path;
  for (auto at = options.find('=') + 1; at < options.size(); ++at) {
    if (options[at] == ',' && options[++at] != ',') break;
    path += options[at];
  }
  return path;
}

}  // namespace

int main(int count, char** words) {
  std::string socket;
  std::string own_socket;
  std::string source;
  for (int index = 1; index < count; ++index) {
    const std::string word = words[index];
    if (word == "--print-capabilities") return std::puts(R"({"type": "fs"})") < 0 ? 1 : 0;
    if (word.starts_with("--fd=")) socket = word;
    if (word.starts_with("source=")) source = source_in(word);
    if (word == "--shared-dir" && index + 1 < count) source = words[++index];
    if (word == "--socket-path" && index + 1 < count) own_socket = words[++index];
  }
  if (!own_socket.empty()) socket = listen_at(own_socket);
  errno = EINVAL;
  require(!socket.empty() && !source.empty(), "run by itself; libvirt starts it for vprov's machines");

  const auto share = read_share(source + "/share");
  allow_many_open_files();
  if (::geteuid() == 0) {
    become_user(share);
    mount_folder(share);
    enter_user_namespace(share);
  } else {
    enter_user_namespace(share);  // Only in there may a user mount.
    mount_folder(share);
  }
  pin_owner(share);
  require(own_socket.empty() || ::daemon(0, 0) == 0, "go to the background");
  ::execl(share.program.c_str(), share.program.c_str(), socket.c_str(), "--rlimit-nofile=0", "-o",
          ("source=" + served).c_str(), nullptr);
  require(false, "run " + share.program);
}
