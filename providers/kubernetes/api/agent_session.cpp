#include "api/agent_session.h"

#include <fmt/core.h>
#include <poll.h>

#include <array>

#include "base/formats/json_pointer.h"
#include "base/formats/percent.h"
#include "base/stop.h"
#include "base/text.h"
#include "config/objects.h"

namespace vprov::kubernetes {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds longest_silence(9 * agent::heartbeat_seconds);
// Proxies drop an idle connection without a word, some after half a minute.
constexpr Seconds longest_rest(20);

// The first byte of each message of an exec.
enum Channel : char { input_channel, output_channel, error_channel, status_channel };

}  // namespace

AgentSession::AgentSession(Api& api, const std::string& pod, const std::stop_token& stop)
    : socket_(api.open_socket(
          api.path(fmt::format(
              "pods/{}/exec?container={}&command={}&command=serve&stdin=true&stdout=true&stderr=true", pod,
              container_name, percent_encoded(agent::agent_file))),
          stop)) {}

int AgentSession::run(const Job& job) {
  sent_ = 0;
  try {
    return carry(job);
  } catch (const Unreachable&) {
    is_sound_ = false;
    throw;
  } catch (...) {
    is_sound_ = sent_ < agent::input_window;
    ++abandoned_;
    send(agent::Kind::hang_up);
    exchange();
    throw;
  }
}

bool AgentSession::is_reusable() {
  if (Clock::now() - last_heard_ > longest_rest) return false;
  exchange();
  return is_sound_ && !socket_->is_closed() && last_words_.empty();
}

int AgentSession::carry(const Job& job) {
  send(job.kind, agent::pack(job.fields));
  if (job.size) send(agent::Kind::resize, agent::pack(job.size()));
  for (std::size_t at = 0; at < job.first_input.size(); at += agent::input_window) {
    send(agent::Kind::input, std::string_view(job.first_input).substr(at, agent::input_window));
  }
  bool has_input = job.read != nullptr;
  if (!has_input) send(agent::Kind::end_of_input);

  const StopSignal stopped(job.stop);
  last_heard_ = Clock::now();
  for (;;) {
    exchange();
    if (const auto status = deliver(job.output)) return *status;
    if (job.stop.stop_requested()) throw Cancelled();
    if (socket_->is_closed() || frames_.is_garbled() || Clock::now() - last_heard_ > longest_silence) {
      const auto said = trim(last_words_);
      throw Unreachable(fmt::format("the connection to its pod was lost{}{}", said.empty() ? "" : ": ", said),
                        "Run `vprov up` to go on.");
    }
    const bool wants_input = has_input && !socket_->has_backlog();
    const bool input_is_at_hand = wants_input && job.input_fd < 0;
    std::array<pollfd, 4> ready{
        {{socket_->fd(), static_cast<short>(POLLIN | (socket_->has_backlog() ? POLLOUT : 0))},
         {wants_input ? job.input_fd : -1, POLLIN},
         {job.resized_fd, POLLIN},
         {stopped.fd(), POLLIN}}};
    ::poll(ready.data(), ready.size(), input_is_at_hand || socket_->has_more() ? 0 : 1000);
    if (ready[2].revents != 0) send(agent::Kind::resize, agent::pack(job.size()));
    if (input_is_at_hand || ready[1].revents != 0) {
      const auto piece = job.read();
      has_input = !piece.empty();
      send(has_input ? agent::Kind::input : agent::Kind::end_of_input, piece);
    }
  }
}

std::optional<int> AgentSession::deliver(const OutputSink& output) {
  while (const auto frame = frames_.next()) {
    const auto& [kind, payload] = *frame;
    if (abandoned_ > 0) {
      if (kind == agent::Kind::exit) --abandoned_;
    } else if (kind == agent::Kind::exit) {
      return std::atoi(payload.c_str());
    } else if (kind != agent::Kind::heartbeat && output) {
      output(kind == agent::Kind::out ? Stream::out : Stream::err, payload);
      last_heard_ = Clock::now();  // The reader may have been a pager.
    }
  }
  return std::nullopt;
}

void AgentSession::send(agent::Kind kind, std::string_view payload) {
  sent_ += payload.size();
  socket_->queue(static_cast<char>(input_channel) + agent::encode(kind, payload));
}

void AgentSession::exchange() {
  for (const auto& message : socket_->exchange()) {
    const auto content = std::string_view(message).substr(1);
    last_heard_ = Clock::now();
    if (message[0] == output_channel) frames_.feed(content);
    if (last_words_.size() > 2000) continue;
    if (message[0] == error_channel) last_words_ += content;
    if (message[0] == status_channel)
      last_words_ += text_at(Json::parse(content, nullptr, false), "/message");
  }
}

}  // namespace vprov::kubernetes
