#include "engine/storage/volume_copy.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "engine/remote/host_jobs.h"

namespace vprov::libvirt {
namespace {

constexpr std::size_t copy_chunk = std::size_t{1} << 20;

// One end of a copy. libvirt's client hoards what arrives for a stream whenever its connection is used, so
// each end has a connection to itself. Closing that ends a copy that fails.
class CopyEnd {
 public:
  enum class Way { from, to };

  CopyEnd(const Pool& pool, const Volume& volume, Way way)
      : action_("copy the volume " + volume.name()),
        connection_(pool.connection().daemon()),
        volume_(checked(virStorageVolLookupByPath(connection_, volume.path().c_str()), action_)),
        stream_(checked(virStreamNew(connection_, 0), action_)) {
    checked(way == Way::from ? virStorageVolDownload(volume_.get(), stream_.get(), 0, 0,
                                                     VIR_STORAGE_VOL_DOWNLOAD_SPARSE_STREAM)
                             : virStorageVolUpload(volume_.get(), stream_.get(), 0, 0,
                                                   VIR_STORAGE_VOL_UPLOAD_SPARSE_STREAM),
            action_);
  }

  void receive(const std::function<void(std::string_view)>& on_bytes,
               const std::function<void(long long)>& on_hole) const {
    constexpr int at_hole = -3;
    std::string chunk(copy_chunk, '\0');
    while (const int count =
               virStreamRecvFlags(stream_.get(), chunk.data(), chunk.size(), VIR_STREAM_RECV_STOP_AT_HOLE)) {
      if (count == at_hole) {
        long long length = 0;
        checked(virStreamRecvHole(stream_.get(), &length, 0), action_);
        on_hole(length);
      } else {
        on_bytes(std::string_view(chunk).substr(0, checked(count, action_)));
      }
    }
    finish();
  }

  void send(std::string_view bytes) const {
    while (!bytes.empty())
      bytes.remove_prefix(checked(virStreamSend(stream_.get(), bytes.data(), bytes.size()), action_));
  }
  void send_hole(long long length) const { checked(virStreamSendHole(stream_.get(), length, 0), action_); }
  void finish() const { checked(virStreamFinish(stream_.get()), action_); }

 private:
  std::string action_;
  Connection connection_;
  VolumeHandle volume_;
  StreamHandle stream_;
};

struct CopyProgress {
  Task& task;
  std::uint64_t total;
  std::uint64_t done = 0;

  void add(std::uint64_t count) {
    if (task.stop().stop_requested()) throw Cancelled();
    done += count;
    task.progress("copying a disk", done, std::max(done, total));
  }
};

Volume require_volume(const Pool& pool, const std::string& name) {
  if (auto volume = pool.find(name)) return volume;
  throw Error(fmt::format("the volume {} is gone from the pool '{}'", name, pool.name()));
}

}  // namespace

void copy_volume(const Pool& pool, const std::string& source, const std::string& name, Task& task) {
  const auto original = require_volume(pool, source);
  CopyProgress progress{task, original.info().allocation};
  pool.require_space(progress.total, "a copy of a disk");
  if (pool.connection().daemon().is_remote()) return copy_on_host(pool, original, pool.create({name}), task);
  const CopyEnd to(pool, pool.create({name}), CopyEnd::Way::to);
  CopyEnd(pool, original, CopyEnd::Way::from)
      .receive(
          [&](std::string_view bytes) {
            to.send(bytes);
            progress.add(bytes.size());
          },
          [&](long long length) { to.send_hole(length); });
  to.finish();
}

void download_volume(const Pool& pool, const std::string& source, const fs::path& file, Task& task) {
  const auto original = require_volume(pool, source);
  CopyProgress progress{task, original.info().allocation};
  const auto to = open_file(file, O_WRONLY | O_CREAT | O_EXCL);
  CopyEnd(pool, original, CopyEnd::Way::from)
      .receive(
          [&](std::string_view bytes) {
            write_all(to, bytes);
            progress.add(bytes.size());
          },
          [&](long long length) {
            if (::ftruncate(to.get(), ::lseek(to.get(), length, SEEK_CUR)) != 0)
              throw_errno("cannot write " + file.string());
          });
}

void upload_volume(const Pool& pool, const fs::path& file, const std::string& name, Task& task) {
  const auto from = open_file(file, O_RDONLY);
  struct stat status {};
  if (::fstat(from.get(), &status) != 0) throw_errno("cannot read " + file.string());
  pool.require_space(status.st_blocks * S_BLKSIZE, "a disk");
  CopyProgress progress{task, static_cast<std::uint64_t>(status.st_size)};
  const CopyEnd to(pool, pool.create({name}), CopyEnd::Way::to);
  std::string chunk(copy_chunk, '\0');
  while (const auto count = TEMP_FAILURE_RETRY(::read(from.get(), chunk.data(), chunk.size()))) {
    if (count < 0) throw_errno("cannot read " + file.string());
    const auto bytes = std::string_view(chunk).substr(0, count);
    bytes.find_first_not_of('\0') == std::string_view::npos ? to.send_hole(count) : to.send(bytes);
    progress.add(count);
  }
  to.finish();
}

void download_flattened(const Pool& pool, const std::string& source, const std::string& spare,
                        const fs::path& file, Task& task) {
  pool.refresh();  // A copy passes for a raw file until then.
  const auto original = require_volume(pool, source);
  if (original.format() != "qcow2") {
    throw Error(fmt::format("the pool '{}' is busy, and cannot look at {}", pool.name(), source),
                "Try again.");
  }
  task.say("merging its disk with the box's");
  const auto flat = pool.create({spare, original.info().capacity, "qcow2"}, &original);
  download_volume(pool, spare, file, task);
  flat.remove();
}

}  // namespace vprov::libvirt
