#include "ui/line_printer.h"

#include <fmt/core.h>

#include <array>
#include <condition_variable>

#include "base/log.h"
#include "base/text.h"
#include "ui/event_json.h"
#include "ui/tool_rows.h"

namespace vprov::ui {
namespace {

std::size_t column_width(const std::vector<std::string>& names) {
  constexpr std::size_t widest = 24;
  std::size_t width = 0;
  for (const auto& name : names) width = std::max(width, name.size());
  return std::min(width, widest);
}

}  // namespace

LinePrinter::LinePrinter(std::FILE* stream, std::optional<bool> colour, Audience audience)
    : stream_(stream), audience_(audience), style_(stream, colour), warning_style_(stderr, colour) {
  if (audience == Audience::people && Footer::fits(stream) && !debug_log_enabled()) footer_.emplace(stream);
}

void LinePrinter::align(const std::vector<std::string>& machines, const std::vector<std::string>& stages) {
  const std::lock_guard lock(mutex_);
  machine_width_ = column_width(machines);
  stage_width_ = column_width(stages);
}

std::jthread LinePrinter::show(Board board) {
  if (!footer_) return {};
  const std::lock_guard lock(mutex_);
  board_ = std::move(board);
  return std::jthread([this](const std::stop_token& stop) {
    std::unique_lock drawing(mutex_);
    for (std::condition_variable_any pause; !stop.stop_requested();) {
      draw_board();
      pause.wait_for(drawing, stop, std::chrono::milliseconds(100), [] { return false; });
    }
    board_.reset();
    footer_->erase();
  });
}

void LinePrinter::draw_board() {
  const auto [width, height] = footer_->size();
  // A third of the window is left for what scrolls by.
  footer_->draw(board_->lines(width - 1, height - height / 3, std::chrono::steady_clock::now(), style_));
  drawn_at_ = std::chrono::steady_clock::now();
}

void LinePrinter::on(const Event& event) {
  const std::lock_guard lock(mutex_);
  if (is_shown_below(event) || (event.kind == Event::Kind::progress && !is_due(event))) return;
  const auto text = audience_ == Audience::json ? event_json(event) : lines_for(event);
  if (text.empty()) return;
  if (footer_) footer_->erase();
  auto* stream = event.kind == Event::Kind::warning && audience_ != Audience::json ? stderr : stream_;
  // A reader that has gone must not end a run half-way, so the result is not checked.
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
  // At once, or it would flicker; but a flood of lines must not wait for a picture each.
  if (board_ && std::chrono::steady_clock::now() - drawn_at_ > std::chrono::milliseconds(5)) draw_board();
}

bool LinePrinter::is_shown_below(const Event& event) {
  if (board_) {
    board_->take(event, std::chrono::steady_clock::now());
    return event.kind == Event::Kind::progress || event.kind == Event::Kind::started ||
           event.kind == Event::Kind::finished;
  }
  if (!footer_ || event.kind != Event::Kind::progress) return false;
  if (event.total != 0 && event.done >= event.total) {
    footer_->erase();
    return false;
  }
  if (const auto now = std::chrono::steady_clock::now(); now - drawn_at_ > std::chrono::milliseconds(50)) {
    footer_->draw({clipped(Style(stream_, false).harmless(progress_bar(event)), footer_->size().width - 1)});
    drawn_at_ = now;
  }
  return true;
}

std::string LinePrinter::lines_for(const Event& event) {
  const bool warning = event.kind == Event::Kind::warning;
  const bool as_rows = audience_ == Audience::vagrant_tools && !warning;
  std::string text;
  for (const auto& line : split(wording(event), '\n')) {
    text += as_rows ? tool_row(event.machine, "ui", {"info", line})
                    : prefix(event, warning ? warning_style_ : style_) + line + '\n';
  }
  return text;
}

std::string LinePrinter::prefix(const Event& event, const Style& style) {
  if (event.machine.empty()) return {};
  static constexpr std::array palette{Colour::cyan, Colour::magenta, Colour::blue, Colour::green,
                                      Colour::yellow};
  const auto colour =
      colours_.emplace(event.machine, palette.at(colours_.size() % palette.size())).first->second;
  auto text = style.paint(colour, fmt::format("{:{}}  ", style.harmless(event.machine), machine_width_));
  if (stage_width_ > 0 || !event.stage.empty()) {
    text += style.paint(Colour::dim, fmt::format("{:{}}  ", style.harmless(event.stage), stage_width_));
  }
  return text;
}

std::string LinePrinter::wording(const Event& event) const {
  auto text = style_.harmless(event.text);
  switch (event.kind) {
    case Event::Kind::info:
      break;
    case Event::Kind::reached:
    case Event::Kind::through:
      return {};
    case Event::Kind::warning:
      return warning_style_.paint(Colour::yellow, "warning: ") + warning_style_.harmless(event.text);
    case Event::Kind::progress:
      if (event.total == 0) return fmt::format("{}: {}", text, format_bytes(event.done));
      return fmt::format("{}: {}% of {}", text, 100 * event.done / event.total, format_bytes(event.total));
    case Event::Kind::started:
      return style_.paint(Colour::bold, "> " + text);
    case Event::Kind::output:
      return style_.paint(Colour::dim, "| ") + text;
    case Event::Kind::finished:
      return fmt::format("{} {}, {}", style_.paint(Colour::green, "done:"), text,
                         format_duration(event.took));
    case Event::Kind::failed:
      return fmt::format("{} {}, {}", style_.paint(Colour::red, "failed:"), text,
                         format_duration(event.took));
  }
  return text;
}

// The first and the last report, and one every two seconds between them.
bool LinePrinter::is_due(const Event& progress) {
  const auto now = std::chrono::steady_clock::now();
  constexpr auto never = std::chrono::steady_clock::time_point::max();
  auto& due = progress_due_[progress.machine + '\n' + progress.text];
  const bool complete = progress.total != 0 && progress.done >= progress.total;
  if (complete ? due == never : due != never && now < due) return false;
  due = complete ? never : now + std::chrono::seconds(2);
  return true;
}

}  // namespace vprov::ui
