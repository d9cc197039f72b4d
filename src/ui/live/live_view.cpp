#include "ui/live/live_view.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/masking/secrets.h"
#include "base/text.h"
#include "ui/events/progress.h"

namespace vprov::ui {
namespace {

constexpr std::size_t widest_name = 20;
constexpr std::size_t widest_title = 12;
constexpr std::size_t narrowest_title = 2;
constexpr std::size_t room_for_detail = 30;
constexpr std::size_t longest_latest_line = 1000;

std::string padded(std::string_view text, std::size_t width) {
  return fmt::format("{:{}} ", clipped(text, width), width);
}

// The number at its end is what tells a machine from its like, so that stays.
std::string padded_name(std::string_view name, std::size_t width) {
  const auto number = name.substr(name.find_last_not_of("0123456789") + 1);
  if (number.size() >= width) return padded(name, width);
  name.remove_suffix(number.size());
  return padded(clipped(name, width - number.size()).append(number), width);
}

}  // namespace

LiveView::Activity LiveView::Row::activity() const {
  if (!work.empty()) return Activity::running;
  if (!failure.empty() && column <= failed_in) return Activity::failed;
  return through ? Activity::through : Activity::waiting;
}

LiveView::LiveView(const std::vector<std::string>& stages, Time start)
    : columns_{"boot"}, column_of_{{"", 0}}, start_(start) {
  for (const auto& stage : stages) {
    column_of_[masked_names(stage)] = columns_.size();
    columns_.push_back(masked_names(stage));
  }
}

void LiveView::add_machine(const std::string& name, const std::set<std::string>& stages) {
  row_of_[masked_names(name)] = rows_.size();
  auto& row = rows_.emplace_back(Row{.machine = masked_names(name), .visits = {0}, .since = start_});
  for (const auto& stage : stages) row.visits.insert(column_of_.at(masked_names(stage)));
}

// A machine never goes back.
std::size_t LiveView::column_for(const Event& event, const Row& row) const {
  const auto found = column_of_.find(event.stage);
  return found == column_of_.end() ? row.column : std::max(row.column, found->second);
}

void LiveView::take(const Event& event, Time now) {
  const auto found = row_of_.find(event.machine);
  if (found == row_of_.end()) return;
  auto& row = rows_[found->second];
  switch (event.kind) {
    case Event::Kind::reached:
      row.column = column_for(event, row);
      row.awaited = event.text;
      break;
    case Event::Kind::through:
      row.column = columns_.size();
      row.through = true;
      break;
    case Event::Kind::started:
      row.work = event.text;
      row.latest.clear();
      row.since = now;
      break;
    case Event::Kind::finished:
      row.work.clear();
      break;
    case Event::Kind::failed:
      row.work.clear();
      row.failure = event.text;
      row.failed_in = column_for(event, row);
      break;
    case Event::Kind::progress:
      row.latest = progress_bar(event);
      break;
    default:
      if (!trim(event.text).empty()) row.latest = event.text.substr(0, longest_latest_line);
  }
}

std::vector<std::string> LiveView::lines(std::size_t width, std::size_t height, Time now,
                                         const Style& style) const {
  if (height < 4 || width < 20) return {clipped(tally(now), width)};
  std::size_t name_width = 0;
  for (const auto& row : rows_) {
    name_width = std::clamp(row.machine.size(), name_width, std::min(widest_name, width / 3));
  }

  auto used = name_width + 1;
  const auto columns = columns_that_fit(width - used - std::min(room_for_detail, width / 3));
  auto head = padded("", name_width);
  for (const auto& column : columns) {
    head += padded(columns_[column.index], column.width);
    used += column.width + 1;
  }

  std::vector<std::string> lines{"", style.paint(Colour::bold, head)};
  for (const auto* row : rows_that_fit(height - 3)) {
    auto& line = lines.emplace_back(padded_name(row->machine, name_width));
    for (const auto& column : columns) {
      line += cell(*row, column.index, now, style) + std::string(column.width, ' ');
    }
    const auto text = clipped(detail(*row, now), width - used);
    line += row->activity() == Activity::running
                ? text
                : style.paint(row->activity() == Activity::failed ? Colour::red : Colour::dim, text);
  }
  lines.push_back(style.paint(Colour::dim, clipped(tally(now), width)));
  return lines;
}

// All of them, with their titles cut as far as need be. If even that is too wide: a stretch of them that
// starts where the hindmost machine is.
std::vector<LiveView::ShownColumn> LiveView::columns_that_fit(std::size_t room) const {
  const auto stretch = [&](std::size_t first, std::size_t title_width) {
    std::vector<ShownColumn> shown;
    for (std::size_t index = first, used = 0; index < columns_.size(); ++index) {
      const auto width = std::clamp<std::size_t>(columns_[index].size(), 1, title_width);
      used += width + 1;
      if (used > room) break;
      shown.push_back({index, width});
    }
    return shown;
  };
  for (auto title_width = widest_title; title_width >= narrowest_title; --title_width) {
    if (auto all = stretch(0, title_width); all.size() == columns_.size()) return all;
  }
  auto hindmost = columns_.size() - 1;
  for (const auto& row : rows_) {
    if (row.activity() != Activity::failed) hindmost = std::min(hindmost, row.column);
  }
  return stretch(hindmost, std::min(widest_title, room - 1));
}

std::vector<const LiveView::Row*> LiveView::rows_that_fit(std::size_t count) const {
  std::vector<const Row*> rows(rows_.size());
  std::ranges::transform(rows_, rows.begin(), [](const Row& row) { return &row; });
  std::ranges::stable_sort(rows, {}, &Row::activity);
  rows.resize(std::min(rows.size(), count));
  std::ranges::sort(rows);
  return rows;
}

std::string LiveView::cell(const Row& row, std::size_t column, Time now, const Style& style) {
  static constexpr std::array spinner{"◐", "◓", "◑", "◒"};
  if (!row.visits.contains(column)) return " ";
  if (column < row.column) return style.paint(Colour::green, "✓");
  if (column == row.column && row.activity() == Activity::failed) return style.paint(Colour::red, "✗");
  if (column > row.column || row.activity() != Activity::running) return style.paint(Colour::dim, "·");
  return style.paint(Colour::cyan,
                     spinner.at((now - row.since) / std::chrono::milliseconds(200) % spinner.size()));
}

std::string LiveView::detail(const Row& row, Time now) {
  switch (row.activity()) {
    case Activity::failed:
      return "failed: " + row.failure;
    case Activity::running:
      return fmt::format("{} {}{}{}", format_duration(now - row.since), row.work,
                         row.latest.empty() ? "" : ": ", row.latest);
    case Activity::waiting:
      return row.awaited.empty() ? "" : "waits for " + row.awaited;
    default:
      return {};
  }
}

std::string LiveView::tally(Time now) const {
  std::vector<std::string> parts{format_duration(now - start_)};
  static constexpr std::array words{"failed", "running", "waiting", "done"};
  for (std::size_t kind = 0; kind < words.size(); ++kind) {
    const auto count = std::ranges::count(rows_, static_cast<Activity>(kind), &Row::activity);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words.at(kind)));
  }
  return join(parts);
}

}  // namespace vprov::ui
