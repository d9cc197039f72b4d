#include "ui/line_printer.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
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
    : stream_(stream), audience_(audience), style_(stream, colour), warning_style_(stderr, colour) {}

void LinePrinter::align(const std::vector<std::string>& machines, const std::vector<std::string>& stages) {
  const std::lock_guard lock(mutex_);
  machine_width_ = column_width(machines);
  stage_width_ = column_width(stages);
}

void LinePrinter::on(const Event& event) {
  const std::lock_guard lock(mutex_);
  if (event.kind == Event::Kind::progress && !is_due(event)) return;
  const bool warning = event.kind == Event::Kind::warning;
  auto* stream = warning ? stderr : stream_;
  const auto start = prefix(event, warning ? warning_style_ : style_);
  std::string text;
  for (const auto& line : split(wording(event), '\n')) {
    text += audience_ == Audience::tools && !warning ? tool_row(event.machine, "ui", {"info", line})
                                                     : start + line + '\n';
  }
  // A reader that has gone must not end a run half-way, so the result is not checked.
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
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
