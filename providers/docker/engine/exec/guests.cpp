#include "engine/exec/guests.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/shell_code.h"
#include "base/streams/live_input.h"
#include "base/text.h"
#include "engine/exec/exec.h"
#include "engine/exec/shell_session.h"
#include "sdk/container/systemd.h"
#include "sdk/container/terminal.h"
#include "sdk/guest/login_shell.h"

namespace vprov::docker {
namespace {

constexpr std::size_t input_chunk = 65536;

// Exit statuses.
constexpr int not_started = 126;
constexpr int killed = 137;

// What a session's subshell does for `script` and its input. Code that comes as input needs no other shell.
std::string subshell_code(const std::string& script, const std::string& input) {
  if (script == run_input) return input;
  const auto shell = "sh -c " + shell_quote(script);
  return input.empty() ? "exec " + shell : fmt::format("{} 2>/dev/null | {}", print_code(input), shell);
}

class ExecGuest : public Guest {
 public:
  ExecGuest(std::shared_ptr<Engine> engine, std::string container, std::string shell, std::string user)
      : engine_(std::move(engine)),
        container_(std::move(container)),
        shell_(std::move(shell)),
        user_(std::move(user)) {}

  int execute(const std::string& script, As who, const Streams& streams) override {
    if (streams.stop.stop_requested()) throw Cancelled();
    auto* live = LiveInput::behind(streams.input);
    const auto head =
        live != nullptr ? live->take_head() : container::read_some(streams.input, ShellSession::max_input);
    const auto login = container::login_code(user_, who);
    // Only root has a session, which is whom most steps run as.
    const int status = who == As::root && live == nullptr && head.size() < ShellSession::max_input
                           ? run_in_session(login + subshell_code(script, head), streams)
                           : run_alone(login + script, who, head, streams);
    if (status == not_started || status == killed) require_container(streams.stop);
    return status;
  }

  int attach(const std::optional<std::string>& given, Terminal terminal,
             const std::vector<std::string>& extra) override {
    auto command = given;
    container::read_ssh_words(extra, command, terminal,
                              "Leave it out, or set `has_ssh = true` with an image that runs sshd.");
    auto words = login_command(shell_, command);
    words.at(2).insert(0, container::login_code(user_, As::user));  // The code of its `sh -c`.
    Json config{{"Cmd", words}, {"AttachStdin", true}, {"User", user_}};
    const LiveInput typed({}, STDIN_FILENO);
    const Exec::Input input{typed.fd(), [&] { return typed.read_some(); }};
    if (terminal == Terminal::no) {
      return Exec(*engine_, container_, config, {}).run(input, container::write_own_output, {});
    }

    config["Tty"] = true;
    config["Env"].push_back("TERM=" + environment("TERM").value_or("xterm"));
    config["DetachKeys"] = "ctrl-^,ctrl-_,ctrl-^";  // The usual ones would swallow Ctrl-P.
    Exec exec(*engine_, container_, config, {});
    const container::RawTerminal raw;
    const auto resize = [&] {
      if (const auto size = raw.take_size()) exec.resize(size->rows, size->columns);
    };
    resize();
    return exec.run(input, container::write_own_output, {raw.resized_fd(), resize});
  }

  std::string shell() const override { return shell_; }
  void reconnect(const std::stop_token& /*stop*/) override { swap_session(nullptr); }

 private:
  int run_in_session(const std::string& code, const Streams& streams) {
    auto session = swap_session(nullptr);
    if (!session || !session->is_reusable()) {
      session = std::make_unique<ShellSession>(
          start({{"Cmd", Json::array({"sh"})}, {"AttachStdin", true}, {"User", "0"}}, streams.stop));
    }
    const int status = session->run(code, streams.output, streams.stop);
    if (session->is_reusable()) swap_session(std::move(session));
    return status;
  }

  std::unique_ptr<ShellSession> swap_session(std::unique_ptr<ShellSession> session) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(idle_session_, std::move(session));
  }

  // `head` is what has already been read of the input.
  int run_alone(const std::string& script, As who, const std::string& head, const Streams& streams) {
    Json config{{"Cmd", Json::array({"sh", "-c", script})}, {"AttachStdin", streams.input != nullptr}};
    config["User"] = who == As::root ? "0" : user_;
    Exec::Input input;
    if (const auto* live = LiveInput::behind(streams.input)) {
      input = {live->fd(), [live] { return live->read_some(); }};
    } else if (streams.input != nullptr) {
      input.read = [&] { return container::read_some(streams.input, input_chunk); };
    }
    const StopSignal stop(streams.stop);
    const auto exec = start(config, streams.stop);
    exec->queue(head);
    return exec->run(input, streams.output, {stop.fd(), [] { throw Cancelled(); }});
  }

  // The container may end between the creation of an exec and its start.
  std::unique_ptr<Exec> start(const Json& config, const std::stop_token& stop) {
    try {
      return std::make_unique<Exec>(*engine_, container_, config, stop);
    } catch (const Error&) {
      require_container(stop);
      throw;
    }
  }

  // A command dies with its container, which the engine notices a moment later.
  void require_container(const std::stop_token& stop) {
    for (Seconds delay(0.02); delay < Seconds(0.5); delay *= 2) {
      pause_for(delay, stop);
      const auto details = engine_->inspect("/containers/" + container_ + "/json");
      if (member(details, "/State/Running") != true) throw not_running(*engine_, container_);
    }
  }

  std::shared_ptr<Engine> engine_;
  std::string container_;
  std::string shell_;
  std::string user_;  // Empty: the image's.
  std::mutex mutex_;
  std::unique_ptr<ShellSession> idle_session_;
};

class SplitGuest : public Guest {
 public:
  SplitGuest(std::unique_ptr<Guest> user, std::unique_ptr<Guest> root)
      : user_(std::move(user)), root_(std::move(root)) {}

  int execute(const std::string& script, As who, const Streams& streams) override {
    return (who == As::root ? root_ : user_)->execute(script, who, streams);
  }

  int attach(const std::optional<std::string>& command, Terminal terminal,
             const std::vector<std::string>& extra) override {
    return user_->attach(command, terminal, extra);
  }

  std::string shell() const override { return user_->shell(); }
  void reconnect(const std::stop_token& stop) override {
    user_->reconnect(stop);
    root_->reconnect(stop);
  }

 private:
  std::unique_ptr<Guest> user_;
  std::unique_ptr<Guest> root_;
};

}  // namespace

std::unique_ptr<Guest> exec_guest(std::shared_ptr<Engine> engine, std::string container, std::string shell,
                                  std::string user) {
  return std::make_unique<ExecGuest>(std::move(engine), std::move(container), std::move(shell),
                                     std::move(user));
}

std::unique_ptr<Guest> with_other_root(std::unique_ptr<Guest> user, std::unique_ptr<Guest> root) {
  return std::make_unique<SplitGuest>(std::move(user), std::move(root));
}

}  // namespace vprov::docker
