#include "engine/pod_guest.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/masking/secrets.h"
#include "base/streams/live_input.h"
#include "base/text.h"
#include "base/workers.h"
#include "config/pod_status.h"
#include "sdk/container/systemd.h"
#include "sdk/container/terminal.h"
#include "sdk/guest/login_shell.h"

namespace vprov::kubernetes {

int SessionPool::run(const AgentSession::Job& job) {
  if (job.stop.stop_requested()) throw Cancelled();
  std::unique_ptr<AgentSession> session;
  const auto put_back = [&] {
    const std::scoped_lock lock(mutex_);
    if (session) idle_.push_back(std::move(session));
  };
  try {
    session = take(job.stop);
    const int status = session->run(job);
    put_back();
    return status;
  } catch (const Cancelled&) {
    put_back();  // Each step ends so, once its answer is complete.
    throw;
  } catch (const Error& error) {
    if (session && dynamic_cast<const Unreachable*>(&error) == nullptr) throw;
    PodStatus status{PodStatus::State::running};
    problems_of([&] { status = status_of(api_.find("pods", pod_, job.stop)); });
    if (status.state == PodStatus::State::running) throw;
    throw Error(fmt::format("its pod is not running: {}", status.reason),
                "Run `vprov up` to start it again.");
  }
}

std::unique_ptr<AgentSession> SessionPool::take(const std::stop_token& stop) {
  for (const std::scoped_lock lock(mutex_); !idle_.empty();) {
    auto session = std::move(idle_.back());
    idle_.pop_back();
    if (session->is_reusable()) return session;
  }
  return std::make_unique<AgentSession>(api_, pod_, stop);
}

void SessionPool::close() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

PodGuest::PodGuest(std::shared_ptr<SessionPool> sessions, const MachineSpec& spec)
    : sessions_(std::move(sessions)), pod_(read_pod_settings(spec)), shell_(spec.ssh.text("shell")) {}

agent::Fields PodGuest::fields_for(const std::vector<std::string>& argv, As who) const {
  agent::Fields fields;
  fields.reserve(argv.size());
  for (const auto& word : argv) fields.push_back("arg=" + word);
  fields.push_back("env=HOSTNAME=" + pod_.hostname);
  for (const auto& variable : pod_.variables) fields.push_back("env=" + variable);
  if (pod_.systemd) fields.emplace_back("admin=");
  if (who == As::user && !pod_.user.empty()) fields.push_back("user=" + pod_.user);
  return fields;
}

int PodGuest::execute(const std::string& script, As who, const Streams& streams) {
  AgentSession::Job job{
      .fields = fields_for({"sh", "-c", container::login_code(pod_.user, who) + script}, who),
      .output = streams.output,
      .stop = streams.stop};
  if (auto* live = LiveInput::behind(streams.input)) {
    job.first_input = live->take_head();
    job.read = [live] { return live->read_some(); };
    job.input_fd = live->fd();
  } else if (streams.input != nullptr) {
    job.read = [&] { return container::read_some(streams.input, 65536); };
  }
  return sessions_->run(job);
}

int PodGuest::attach(const std::optional<std::string>& given, Terminal terminal,
                     const std::vector<std::string>& extra) {
  auto command = given;
  container::read_ssh_words(extra, command, terminal,
                            "Leave it out: on Kubernetes, vprov logs in without ssh.");
  auto words = login_command(shell_, command);
  words.at(2).insert(0, container::login_code(pod_.user, As::user));  // The code of its `sh -c`.
  const LiveInput typed({}, STDIN_FILENO);
  AgentSession::Job job{.fields = fields_for(words, As::user),
                        .read = [&] { return typed.read_some(); },
                        .input_fd = typed.fd(),
                        .output = container::write_own_output};
  if (terminal == Terminal::no) return sessions_->run(job);

  job.fields.insert(job.fields.end(), {"terminal=", "env=TERM=" + environment("TERM").value_or("xterm")});
  const container::RawTerminal raw;
  job.resized_fd = raw.resized_fd();
  job.size = [&] {
    const auto size = raw.take_size().value_or(container::RawTerminal::Size{24, 80});
    return agent::Fields{std::to_string(size.rows), std::to_string(size.columns)};
  };
  return sessions_->run(job);
}

std::string PodGuest::set_up(const agent::Fields& fields, const std::stop_token& stop) {
  Captured result;
  result.status = sessions_->run({.fields = {std::string("arg=") + agent::agent_file, "arg=set-up", "admin="},
                                  .first_input = agent::pack(fields),
                                  .output = result.sink(),
                                  .stop = stop});
  if (result.status == 0) return result.out;
  throw Error(fmt::format("cannot set its pod up: {}", masked(trim(result.err))),
              "Run `vprov reload` to try again.");
}

void PodGuest::boot(const std::stop_token& stop) {
  constexpr const char* boot_file = "/dev/vprov-boot.sh";
  auto fields = fields_for(pod_.command, As::root);
  if (pod_.systemd) {
    require("prepare it for systemd", fmt::format("cat >{}", boot_file), As::root, container::boot_script(),
            stop);
    fields = fields_for({"sh", boot_file, "user=" + pod_.user}, As::root);
    fields.emplace_back("systemd=");
  }
  fields.emplace_back("end=");
  require("boot it", fmt::format("[ ! -p {0} ] || cat >{0}", agent::boot_fifo), As::root, agent::pack(fields),
          stop);
}

}  // namespace vprov::kubernetes
