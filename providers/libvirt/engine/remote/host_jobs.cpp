#include "engine/remote/host_jobs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <future>
#include <semaphore>

#include "base/streams/tail.h"
#include "base/text.h"
#include "embedded/remote/copy_volume.sh.h"
#include "embedded/remote/hold_lock.sh.h"
#include "embedded/remote/tether.sh.h"
#include "engine/host/facts.h"

namespace vprov::libvirt {
namespace {

// The signs of life for tether.sh come from a shell, so that they go on after Ctrl-Z.
Program tethered(ssh::RemoteHost& host, std::string_view script, std::vector<std::string> arguments,
                 const std::stop_token& stop) {
  arguments.insert(arguments.begin(),
                   {"sh", "-c", fmt::format("{}{}", embedded::tether_sh, script), "vprov"});
  auto program = host.program(arguments, stop);
  program.argv.insert(
      program.argv.begin(),
      {"sh", "-c", R"((while kill -0 "$0" && printf .; do sleep 1; done 2>/dev/null &) | "$@")",
       std::to_string(::getpid())});
  return program;
}

[[noreturn]] void throw_job_failure(const Connection& connection, const std::string& action,
                                    const Captured& result, const std::string& package) {
  auto& host = *connection.remote_host();
  if (connection.is_lost() || host.has_dropped()) throw host.dropped();
  const bool lacks_program = result.status == 127;
  throw Error(fmt::format("cannot {} on {}: {}", action, host.name(), trim(result.err)),
              lacks_program ? host_install_hint(connection, {package}) : "");
}

}  // namespace

RemoteLock::RemoteLock(const Connection& connection, const std::string& name,
                       const std::function<void()>& wait) {
  std::promise<std::optional<Captured>> promise;
  auto failure = promise.get_future();
  holder_ = std::jthread([program = tethered(*connection.remote_host(), embedded::hold_lock_sh, {name}, {}),
                          promise = std::move(promise)](const std::stop_token& stop) mutable {
    Captured result;
    bool is_held = false;
    const auto listen = [&](Stream stream, std::string_view bytes) {
      keep_tail(stream == Stream::out ? result.out : result.err, bytes);
      if (result.out.ends_with("locked\n") && !std::exchange(is_held, true)) promise.set_value(std::nullopt);
    };
    try {
      result.status = run_program(program, {.output = listen, .stop = stop});
    } catch (const std::exception& error) {
      result.err = error.what();
    }
    if (!is_held) promise.set_value(result);
  });
  while (failure.wait_for(std::chrono::seconds(0)) != std::future_status::ready) wait();
  if (const auto result = failure.get()) throw_job_failure(connection, "take a lock", *result, "util-linux");
}

void copy_on_host(const Pool& pool, const Volume& original, const Volume& copy, Task& task) {
  // sshd allows a login ten sessions, and a disk gains nothing from more copies at once.
  static std::counting_semaphore<> turns(4);
  while (!turns.try_acquire()) pause_for(Seconds(0.05), task.stop());
  const std::shared_ptr<void> turn(nullptr, [](void*) { turns.release(); });

  const auto& connection = pool.connection();
  const auto size = original.file_size();
  constexpr std::uint64_t holes_to_fill = 16 << 20;
  const auto socket = connection.daemon().parameter("socket");
  const auto program = tethered(
      *connection.remote_host(), embedded::copy_volume_sh,
      {socket.empty() ? "qemu:///system" : "qemu:///system?socket=" + uri_escaped(socket), pool.name(),
       original.name(), copy.name(), size > original.info().allocation + holes_to_fill ? "sparse" : "dense"},
      task.stop());
  const auto result = capture(program, {}, task.stop());
  // A pipeline does not tell that its first half has failed.
  if (result.status != 0 || copy.file_size() != size) {
    throw_job_failure(connection, "copy the volume " + original.name(), result, "libvirt-clients");
  }
}

}  // namespace vprov::libvirt
