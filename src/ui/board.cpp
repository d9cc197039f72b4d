#include "ui/board.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace vprov::ui {
namespace {

constexpr std::size_t widest_name = 20;
constexpr std::size_t widest_title = 12;
constexpr std::size_t room_for_detail = 30;

std::string plain_line(std::string_view text) {
  return replace_all(replace_all(Style(stdout, false).harmless(text), "\t", " "), "\n", " ");
}

std::string padded(std::string_view text, std::size_t width) {
  return fmt::format("{:{}} ", clipped(plain_line(text), width), width);
}

}  // namespace

std::string clipped(std::string_view text, std::size_t width) {
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; at < text.size() && starts.size() <= width; ++at) {
    if ((static_cast<unsigned char>(text[at]) & 0xC0U) != 0x80) starts.push_back(at);
  }
  if (starts.size() <= width) return std::string(text);
  return width < 2 ? std::string(text.substr(0, starts[width]))
                   : std::string(text.substr(0, starts[width - 1])) + "…";
}

std::string progress_bar(const Event& progress) {
  if (progress.total == 0) return fmt::format("{}  {}", format_bytes(progress.done), progress.text);
  constexpr std::size_t length = 20;
  const auto done = std::min(progress.done, progress.total);
  return fmt::format("[{:{}}] {}% of {}  {}", std::string(length * done / progress.total, '#'), length,
                     100 * done / progress.total, format_bytes(progress.total), progress.text);
}

Board::Board(const std::vector<std::string>& stages, Time start) : columns_(stages), start_(start) {
  columns_.insert(columns_.begin(), "boot");
}

void Board::add_machine(const std::string& name, const std::set<std::string>& stages) {
  row_of_[name] = rows_.size();
  auto& row = rows_.emplace_back(Row{.machine = name, .visits = {true}, .since = start_});
  for (std::size_t column = 1; column < columns_.size(); ++column)
    row.visits.push_back(stages.contains(columns_[column]));
}

void Board::take(const Event& event, Time now) {
  const auto found = row_of_.find(event.machine);
  if (found == row_of_.end()) return;
  auto& row = rows_[found->second];
  switch (event.kind) {
    case Event::Kind::reached:
      row.column = event.stage.empty()
                       ? 0
                       : std::find(columns_.begin() + 1, columns_.end(), event.stage) - columns_.begin();
      row.awaited = event.text;
      break;
    case Event::Kind::through:
      row.column = columns_.size();
      if (row.activity != Activity::running) row.activity = Activity::through;
      break;
    case Event::Kind::started:
      row.activity = Activity::running;
      row.work = event.text;
      row.latest.clear();
      row.since = now;
      break;
    case Event::Kind::finished:
      row.activity = row.column == columns_.size() ? Activity::through : Activity::waiting;
      break;
    case Event::Kind::failed:
      row.activity = Activity::failed;
      row.work = event.text;
      break;
    case Event::Kind::progress:
      row.latest = progress_bar(event);
      break;
    default:
      if (!trim(event.text).empty()) row.latest = event.text.substr(0, 1000);
  }
}

std::vector<std::string> Board::lines(std::size_t width, std::size_t height, Time now,
                                      const Style& style) const {
  if (height < 4 || width < 20) return {clipped(tally(now), width)};
  std::size_t name_width = 0;
  for (const auto& row : rows_)
    name_width = std::clamp(row.machine.size(), name_width, std::min(widest_name, width / 3));

  // Titles shrink to a letter, and then only the columns that fit are left.
  const auto room = width - std::min(width, name_width + 1 + std::min(room_for_detail, width / 3));
  const auto title_width = std::clamp<std::size_t>(room / columns_.size(), 2, widest_title + 1) - 1;
  const auto shown = std::min(columns_.size(), room / 2);
  std::vector<std::size_t> widths;
  auto head = padded("", name_width);
  auto used = name_width + 1;
  for (std::size_t column = 0; column < shown; ++column) {
    widths.push_back(std::clamp<std::size_t>(columns_[column].size(), 1, title_width));
    head += padded(columns_[column], widths.back());
    used += widths.back() + 1;
  }

  std::vector<std::string> lines{"", style.paint(Colour::bold, head)};
  for (const auto* row : rows_that_fit(height - 3)) {
    auto& line = lines.emplace_back(padded(row->machine, name_width));
    for (std::size_t column = 0; column < shown; ++column)
      line += cell(*row, column, now, style) + std::string(widths[column], ' ');
    const auto text = clipped(plain_line(detail(*row, now)), width - used);
    line += row->activity == Activity::running
                ? text
                : style.paint(row->activity == Activity::failed ? Colour::red : Colour::dim, text);
  }
  lines.push_back(style.paint(Colour::dim, clipped(tally(now), width)));
  return lines;
}

std::vector<const Board::Row*> Board::rows_that_fit(std::size_t count) const {
  std::vector<const Row*> rows(rows_.size());
  std::ranges::transform(rows_, rows.begin(), [](const Row& row) { return &row; });
  std::ranges::stable_sort(rows, {}, &Row::activity);
  rows.resize(std::min(rows.size(), count));
  std::ranges::sort(rows);
  return rows;
}

std::string Board::cell(const Row& row, std::size_t column, Time now, const Style& style) {
  static constexpr std::array spinner{"◐", "◓", "◑", "◒"};
  if (!row.visits[column]) return " ";
  if (column < row.column) return style.paint(Colour::green, "✓");
  if (column == row.column && row.activity == Activity::failed) return style.paint(Colour::red, "✗");
  if (column > row.column || row.activity != Activity::running) return style.paint(Colour::dim, "·");
  return style.paint(Colour::cyan,
                     spinner.at((now - row.since) / std::chrono::milliseconds(200) % spinner.size()));
}

std::string Board::detail(const Row& row, Time now) {
  switch (row.activity) {
    case Activity::failed:
      return "failed: " + row.work;
    case Activity::running:
      return fmt::format("{} {}{}{}", format_duration(now - row.since), row.work,
                         row.latest.empty() ? "" : ": ", row.latest);
    case Activity::waiting:
      return row.awaited.empty() ? "" : "waits for " + row.awaited;
    default:
      return {};
  }
}

std::string Board::tally(Time now) const {
  std::vector<std::string> parts{format_duration(now - start_)};
  static constexpr std::array words{"failed", "running", "waiting", "done"};
  for (std::size_t kind = 0; kind < words.size(); ++kind) {
    const auto count = std::ranges::count(rows_, static_cast<Activity>(kind), &Row::activity);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, words.at(kind)));
  }
  return join(parts);
}

}  // namespace vprov::ui
