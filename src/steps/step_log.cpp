#include "steps/step_log.h"

#include <fcntl.h>

#include "base/masking/secrets.h"

namespace vprov {
namespace {

constexpr std::size_t longest_line = 64 << 10;
constexpr std::size_t most_held = 8 << 20;
constexpr std::size_t largest_log = 64 << 20;
constexpr std::size_t lines_in_summary = 10;

}  // namespace

StepLog::StepLog(Listener& listener, Event where, fs::path file)
    : listener_(listener), event_(std::move(where)), file_(std::move(file)) {
  if (file_.empty()) return;
  make_private_folder(file_.parent_path());
  start_file();
}

// Not by truncating, so that `logs --follow` can tell the new file from the old.
void StepLog::start_file() {
  fs::remove(file_);
  fd_ = open_file(file_, O_WRONLY | O_CREAT);
}

void StepLog::write(std::string_view bytes) {
  pending_ += bytes;
  if (!holding_) {
    emit_whole_lines();
  } else if (pending_.size() > most_held) {
    // Up to a line's end, so that no half of a secret is left.
    pending_.replace(0, pending_.find('\n', most_held / 2), "[earlier output left out]");
  }
}

void StepLog::note(std::string_view line) {
  event_.kind = Event::Kind::info;
  event_.text = masked(line);
  store(event_.text);
  listener_.on(event_);
}

void StepLog::flush() {
  holding_ = false;
  emit_whole_lines();
  if (!pending_.empty()) emit(std::exchange(pending_, {}));
}

void StepLog::emit_whole_lines() {
  std::string_view rest = pending_;
  while (true) {
    const auto window = rest.substr(0, longest_line);
    if (const auto end = window.find('\n'); end != std::string_view::npos) {
      emit(rest.substr(0, end));
      rest.remove_prefix(end + 1);
    } else if (window.size() == longest_line) {
      const auto length = maskable_length(window);
      emit(rest.substr(0, length));
      rest.remove_prefix(length);
    } else {
      break;
    }
  }
  pending_.erase(0, pending_.size() - rest.size());
}

void StepLog::emit(std::string_view line) {
  // As on a terminal, a progress bar leaves only its last picture.
  line = line.substr(0, line.find_last_not_of('\r') + 1);
  event_.kind = Event::Kind::output;
  event_.text = masked_output(line.substr(line.rfind('\r') + 1));
  store(event_.text);
  last_lines_.push_back(event_.text.substr(0, 500));
  if (last_lines_.size() > lines_in_summary) last_lines_.pop_front();
  listener_.on(event_);
}

void StepLog::store(const std::string& line) {
  if (!fd_) return;
  if (stored_bytes_ > largest_log) {
    start_file();
    write_all(fd_, "[earlier output left out]\n");
    stored_bytes_ = 0;
  }
  write_all(fd_, line + '\n');
  stored_bytes_ += line.size() + 1;
}

}  // namespace vprov
