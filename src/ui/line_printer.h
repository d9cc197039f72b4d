#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "events/event.h"
#include "ui/board.h"
#include "ui/footer.h"
#include "ui/style.h"

namespace vprov::ui {

enum class Audience { people, vagrant_tools, json };

// Events as whole lines, each behind its machine and stage. Warnings go to standard error.
// On a terminal, a progress bar or the live view stays below them.
class LinePrinter : public Listener {
 public:
  explicit LinePrinter(std::FILE* stream, std::optional<bool> colour = {},
                       Audience audience = Audience::people);

  // Makes the columns wide enough for these names.
  void align(const std::vector<std::string>& machines, const std::vector<std::string>& stages);

  // Shows the live view until the returned thread is dropped, if there is a terminal for it.
  [[nodiscard]] std::jthread show(Board board);

  void on(const Event& event) override;

 private:
  bool is_shown_below(const Event& event);
  std::string lines_for(const Event& event);
  void draw_board();
  std::string prefix(const Event& event, const Style& style);
  std::string wording(const Event& event) const;
  bool is_due(const Event& progress);

  std::FILE* stream_;
  Audience audience_;
  Style style_;
  Style warning_style_;
  std::mutex mutex_;
  std::optional<Footer> footer_;
  std::optional<Board> board_;
  Board::Time drawn_at_;
  std::size_t machine_width_ = 0;
  std::size_t stage_width_ = 0;
  std::map<std::string, Colour> colours_;
  std::map<std::string, std::chrono::steady_clock::time_point> progress_due_;
};

}  // namespace vprov::ui
