#include "engine/exec/helper_container.h"

#include <dlfcn.h>
#include <poll.h>

#include "base/error.h"
#include "engine/exec/exec_stream.h"

namespace vprov::docker {
fs::path beside_module(const std::string& name) {
  Dl_info module{};
  ::dladdr(reinterpret_cast<void*>(&beside_module), &module);
  return fs::path(module.dli_fname).replace_filename(name);
}

Captured run_helper(Engine& engine, const std::string& path, const std::string& archive,
                    std::string_view purpose, const std::function<void(std::string_view)>& output,
                    const std::stop_token& stop) {
  engine.require(purpose,
                 {.method = "PUT", .path = path + "/archive?path=/", .upload = beside_module(archive)});
  const auto breaks = engine.breaks();
  auto tunnel = engine.open_tunnel(
      {.method = "POST", .path = path + "/attach?stream=1&stdout=1&stderr=1", .stop = stop});
  engine.require(purpose, {"POST", path + "/start"});

  Captured result;
  const OutputSink sink = [&](Stream stream, std::string_view bytes) {
    stream == Stream::out ? output(bytes) : void(result.err += bytes);
  };
  const StopSignal stopped(stop);
  ExecStream frames(sink);
  while (const auto bytes = tunnel.receive()) {
    frames.feed(*bytes);
    std::array<pollfd, 2> fds{{{tunnel.fd(), POLLIN, 0}, {stopped.fd(), POLLIN, 0}}};
    ::poll(fds.data(), fds.size(), bytes->empty() ? -1 : 0);
    if (fds[1].revents != 0) throw Cancelled();
  }
  result.status =
      engine.require(purpose, {.method = "POST", .path = path + "/wait", .stop = stop}).at("StatusCode");
  engine.require_no_break_since(breaks);
  return result;
}

}  // namespace vprov::docker
