// Lays a FUSE file system over a container's bind mount, through which every user of the guest acts as one
// user of the host. A bind mount alone would leave root's files there, and keep other users out. Linked
// statically, so that the image needs no library.
//
// share-folder FOLDER UID GID HOST_UID HOST_GID [HOST_GROUP...]: all files seem to belong to UID and GID.
// It returns once the folder is mounted, and goes on in the background.
#define FUSE_USE_VERSION 31
#include <dirent.h>
#include <fcntl.h>
#include <fuse.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "open_files.h"

namespace {

uid_t shown_uid = 0;
gid_t shown_gid = 0;
OpenFiles open_files;

int outcome(long result) {
  return result < 0 ? -errno : static_cast<int>(result);
}

int descriptor(const fuse_file_info* file) {
  return static_cast<int>(file->fh);
}

// The path is null for an open file whose folder has been removed.
int on_file(const char* path, const fuse_file_info* file, const auto& by_descriptor, const auto& by_path) {
  return outcome(file != nullptr ? by_descriptor(descriptor(file))
                                 : open_files.reach(path, by_descriptor, by_path));
}

// No guest leaves a program that runs with the rights of the host's user.
mode_t harmless(mode_t mode) {
  return S_ISDIR(mode) ? mode : mode & ~(S_ISUID | S_ISGID);
}

// The host and other machines write there too, so the kernel may remember nothing.
void* configure(fuse_conn_info* /*connection*/, fuse_config* config) {
  config->entry_timeout = config->attr_timeout = config->negative_timeout = 0;
  config->use_ino = 1;
  return nullptr;
}

int describe(const char* path, struct stat* info, fuse_file_info* file) {
  const int result = on_file(
      path, file, [&](int fd) { return ::fstat(fd, info); }, [&] { return ::lstat(path, info); });
  info->st_uid = shown_uid;
  info->st_gid = shown_gid;
  return result;
}

int read_link(const char* path, char* target, std::size_t size) {
  const int length = outcome(::readlink(path, target, size - 1));
  if (length < 0) return length;
  target[length] = '\0';
  return 0;
}

int list_folder(const char* path, void* listing, fuse_fill_dir_t add, off_t /*offset*/,
                fuse_file_info* /*file*/, fuse_readdir_flags /*flags*/) {
  DIR* folder = ::opendir(path);
  if (folder == nullptr) return -errno;
  while (const auto* entry = ::readdir(folder)) {
    struct stat info {};
    info.st_ino = entry->d_ino;
    info.st_mode = DTTOIF(entry->d_type);
    if (add(listing, entry->d_name, &info, 0, {}) != 0) break;
  }
  return outcome(::closedir(folder));
}

// The buffers here are not aligned as O_DIRECT needs.
int open_with(const char* path, mode_t mode, fuse_file_info* file) {
  const int fd =
      on_file(path, nullptr, ::dup, [&] { return ::open(path, file->flags & ~O_DIRECT, harmless(mode)); });
  if (fd < 0) return fd;
  open_files.add(fd);
  file->fh = fd;
  return 0;
}

void add_name_operations(fuse_operations& fs) {
  fs.getattr = describe;
  fs.readlink = read_link;
  fs.readdir = list_folder;
  fs.access = [](const char* path, int mode) { return outcome(::access(path, mode)); };
  fs.mknod = [](const char* path, mode_t mode, dev_t /*device*/) {
    return S_ISCHR(mode) || S_ISBLK(mode) ? -EPERM : outcome(::mknod(path, harmless(mode), 0));
  };
  fs.mkdir = [](const char* path, mode_t mode) { return outcome(::mkdir(path, mode)); };
  fs.unlink = [](const char* path) { return outcome(::unlink(path)); };
  fs.rmdir = [](const char* path) { return outcome(::rmdir(path)); };
  fs.symlink = [](const char* target, const char* path) { return outcome(::symlink(target, path)); };
  fs.link = [](const char* from, const char* to) { return outcome(::link(from, to)); };
  fs.rename = [](const char* from, const char* to, unsigned flags) {
    if (OpenFiles::is_hidden(to)) return outcome(open_files.hide(from, to));
    return outcome(::renameat2(AT_FDCWD, from, AT_FDCWD, to, flags));
  };
  fs.chmod = [](const char* path, mode_t mode, fuse_file_info* file) {
    return on_file(
        path, file, [&](int fd) { return ::fchmod(fd, harmless(mode)); },
        [&] { return ::chmod(path, harmless(mode)); });
  };
  // As in VirtualBox's folders, it succeeds and changes nothing.
  fs.chown = [](const char* /*path*/, uid_t /*uid*/, gid_t /*gid*/, fuse_file_info* /*file*/) { return 0; };
  fs.utimens = [](const char* path, const timespec* times, fuse_file_info* file) {
    return on_file(
        path, file, [&](int fd) { return ::futimens(fd, times); },
        [&] { return ::utimensat(AT_FDCWD, path, times, AT_SYMLINK_NOFOLLOW); });
  };
  fs.statfs = [](const char* path, struct statvfs* info) {
    return on_file(
        path, nullptr, [&](int fd) { return ::fstatvfs(fd, info); }, [&] { return ::statvfs(path, info); });
  };
}

void add_content_operations(fuse_operations& fs) {
  fs.create = open_with;
  fs.open = [](const char* path, fuse_file_info* file) { return open_with(path, 0, file); };
  fs.read = [](const char* /*path*/, char* bytes, std::size_t size, off_t at, fuse_file_info* file) {
    return outcome(::pread(descriptor(file), bytes, size, at));
  };
  fs.write = [](const char* /*path*/, const char* bytes, std::size_t size, off_t at, fuse_file_info* file) {
    return outcome(::pwrite(descriptor(file), bytes, size, at));
  };
  fs.truncate = [](const char* path, off_t size, fuse_file_info* file) {
    return on_file(
        path, file, [&](int fd) { return ::ftruncate(fd, size); }, [&] { return ::truncate(path, size); });
  };
  fs.fallocate = [](const char* /*path*/, int mode, off_t at, off_t size, fuse_file_info* file) {
    return outcome(::fallocate(descriptor(file), mode, at, size));
  };
  fs.fsync = [](const char* /*path*/, int /*only_data*/, fuse_file_info* file) {
    return outcome(::fsync(descriptor(file)));
  };
  fs.release = [](const char* /*path*/, fuse_file_info* file) {
    return outcome(open_files.close(descriptor(file)));
  };
}

unsigned id_from(const char* digits) {
  return static_cast<unsigned>(std::strtoul(digits, nullptr, 10));
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int first_group = 5;
  if (argc <= first_group) return 2;
  shown_uid = id_from(argv[2]);
  shown_gid = id_from(argv[3]);
  std::vector<gid_t> groups;
  for (int i = first_group; i < argc; ++i) groups.push_back(id_from(argv[i]));

  fuse_operations operations{};
  operations.init = configure;
  add_name_operations(operations);
  add_content_operations(operations);
  fuse_args options{};
  for (const char* word : {"vprov", "-o", "allow_other,fsname=vprov"}) fuse_opt_add_arg(&options, word);
  const int below = ::open(argv[1], O_PATH | O_DIRECTORY);
  auto* mounted = fuse_new(&options, &operations, sizeof operations, nullptr);
  if (below < 0 || mounted == nullptr || fuse_mount(mounted, argv[1]) != 0) return 1;

  // From here on, the guest's paths are this process's own. The guest's kernel has applied the umask.
  ::umask(0);
  if (::fchdir(below) != 0 || ::chroot(".") != 0 || ::setgroups(groups.size(), groups.data()) != 0 ||
      ::setgid(groups.front()) != 0 || ::setuid(id_from(argv[4])) != 0 || ::daemon(1, 1) != 0) {
    std::perror(argv[1]);
    return 1;
  }
  return fuse_loop_mt(mounted, 0) == 0 ? 0 : 1;
}
