#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <vector>

#include "events/event.h"
#include "ui/style.h"

namespace vprov::ui {

// Tools get the rows of Vagrant's --machine-readable.
enum class Audience { people, tools };

// Events as whole lines, each behind its machine and stage. Warnings go to standard error.
class LinePrinter : public Listener {
 public:
  explicit LinePrinter(std::FILE* stream, std::optional<bool> colour = {},
                       Audience audience = Audience::people);

  // Makes the columns wide enough for these names.
  void align(const std::vector<std::string>& machines, const std::vector<std::string>& stages);

  void on(const Event& event) override;

 private:
  std::string prefix(const Event& event, const Style& style);
  std::string wording(const Event& event) const;
  bool is_due(const Event& progress);

  std::FILE* stream_;
  Audience audience_;
  Style style_;
  Style warning_style_;
  std::mutex mutex_;
  std::size_t machine_width_ = 0;
  std::size_t stage_width_ = 0;
  std::map<std::string, Colour> colours_;
  std::map<std::string, std::chrono::steady_clock::time_point> progress_due_;
};

}  // namespace vprov::ui
