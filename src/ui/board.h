#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "events/event.h"
#include "ui/style.h"

namespace vprov::ui {

// The live view's picture: machines against stages. It draws nothing itself.
class Board {
 public:
  using Time = std::chrono::steady_clock::time_point;

  Board(const std::vector<std::string>& stages, Time start);
  void add_machine(const std::string& name, const std::set<std::string>& stages);

  void take(const Event& event, Time now);
  // At most `height` lines of at most `width` columns.
  std::vector<std::string> lines(std::size_t width, std::size_t height, Time now, const Style& style) const;

 private:
  // In the order of their claim to a line.
  enum class Activity { failed, running, waiting, through };

  struct Row {
    std::string machine;
    std::vector<bool> visits;  // By column.
    std::size_t column = 0;
    Activity activity = Activity::waiting;
    std::string work;  // What runs or has failed.
    std::string awaited;
    std::string latest;
    Time since;
  };

  std::vector<const Row*> rows_that_fit(std::size_t count) const;
  static std::string cell(const Row& row, std::size_t column, Time now, const Style& style);
  static std::string detail(const Row& row, Time now);
  std::string tally(Time now) const;

  std::vector<std::string> columns_;  // The first is for the boot and the leading steps.
  std::vector<Row> rows_;
  std::map<std::string, std::size_t> row_of_;
  Time start_;
};

// "[####      ] 40% of 1.2 GiB  label"
std::string progress_bar(const Event& progress);

// At most `width` characters of `text`, which holds no colour.
std::string clipped(std::string_view text, std::size_t width);

}  // namespace vprov::ui
