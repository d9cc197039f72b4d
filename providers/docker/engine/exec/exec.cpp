#include "engine/exec/exec.h"

#include <fmt/core.h>
#include <poll.h>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "config/boot_request.h"
#include "engine/exec/exec_stream.h"

namespace vprov::docker {
namespace {

std::string create_exec(Engine& engine, const std::string& container, Json config) {
  config["AttachStdout"] = config["AttachStderr"] = true;
  const auto reply = engine.send({"POST", "/containers/" + container + "/exec", config});
  const bool podman_refuses = !reply.ok() && reply.message().ends_with("container state improper");
  if (reply.status == 404 || reply.status == 409 || podman_refuses) throw not_running(engine, container);
  if (!reply.ok()) throw Error("cannot run a command in the container: " + reply.message());
  return "/exec/" + text_at(Json::parse(reply.body), "/Id");
}

std::string last_output(Engine& engine, const Json& container) {
  const auto log =
      engine.send({"GET", "/containers/" + text_at(container, "/Id") + "/logs?stdout=1&stderr=1&tail=10"});
  if (!log.ok()) return {};
  if (member(container, "/Config/Tty") == true) return log.body;
  std::string text;
  ExecStream([&](Stream, std::string_view bytes) { text += bytes; }).feed(log.body);
  return text;
}

}  // namespace

Exec::Exec(Engine& engine, const std::string& container, const Json& config, const std::stop_token& stop)
    : engine_(engine),
      terminal_(config.value("Tty", false)),
      path_(create_exec(engine, container, config)),
      tunnel_(engine.open_tunnel(
          {.method = "POST", .path = path_ + "/start", .body = {{"Tty", terminal_}}, .stop = stop})) {}

int Exec::run(Input input, const OutputSink& output, const Watch& watch) {
  exchange(std::move(input), output, watch, [] { return false; });
  return exit_status();
}

bool Exec::exchange(Input input, const OutputSink& output, const Watch& watch,
                    const std::function<bool()>& done) {
  ExecStream frames(output);
  while (const auto bytes = tunnel_.receive()) {
    if (terminal_) {
      output(Stream::out, *bytes);
    } else {
      frames.feed(*bytes);
    }
    if (done()) return true;
    const bool can_send = !unsent_.empty() || (input.read && input.fd < 0);
    const short events = can_send ? POLLIN | POLLOUT : POLLIN;
    std::array<pollfd, 3> fds{
        {{tunnel_.fd(), events, 0}, {can_send ? -1 : input.fd, POLLIN, 0}, {watch.fd, POLLIN, 0}}};
    if (::poll(fds.data(), fds.size(), bytes->empty() ? -1 : 0) < 0 && errno != EINTR) {
      throw_errno("cannot wait for a command");
    }
    if (fds[2].revents != 0) watch.ready();
    if ((fds[0].revents & POLLOUT) != 0 || fds[1].revents != 0) send_input(input);
  }
  return false;
}

void Exec::send_input(Input& input) {
  if (unsent_.empty()) unsent_ = input.read();
  if (unsent_.empty()) {
    input = {};
    // With a terminal the engine would end the output too, so the end of input is typed.
    if (!terminal_) return tunnel_.end_input();
    unsent_ = "\x04";
  }
  const auto sent = tunnel_.send(unsent_);
  unsent_.erase(0, sent.value_or(unsent_.size()));
  if (!sent) input = {};
}

// The status is there when the output ends, unless the connection broke or the engine is a moment behind.
int Exec::exit_status() {
  for (Seconds delay(0.001); delay < Seconds(2); delay *= 2) {
    engine_.require_no_break_since(breaks_);
    const auto state = engine_.inspect(path_ + "/json");
    engine_.require_no_break_since(breaks_);
    if (state.is_null()) break;
    if (member(state, "/Running") == false && member(state, "/ExitCode").is_number()) {
      return state.at("ExitCode");
    }
    pause_for(delay, {});
  }
  throw Error("the container or the Docker engine went away while a command ran",
              "Check `docker info`, and run `vprov up`.");
}

void Exec::resize(int rows, int columns) {
  engine_.send({"POST", fmt::format("{}/resize?h={}&w={}", path_, rows, columns)});
}

Error not_running(Engine& engine, const std::string& container) {
  const auto details = engine.inspect("/containers/" + container + "/json");
  if (details.is_null()) return Error("the container has been removed", "Run `vprov up` to create it again.");
  if (member(details, "/State/Paused") == true) {
    return Error("the container is paused", "Run `vprov resume`.");
  }
  auto what = fmt::format("the container is not running: its command ended with status {}",
                          to_text(member(details, "/State/ExitCode")));
  for (const auto& line : split(masked_output(last_output(engine, details)), '\n'))
    what += "\n    " + line.substr(0, 500);
  if (boots_as_machine(details)) return Error(what, "If it has been shut down, run `vprov up`.");
  return Error(what,
               "If something else has stopped it, run `vprov up`. Otherwise give it a `cmd` that keeps "
               "running, or set `remains_running = false` if it should end.");
}

}  // namespace vprov::docker
