#pragma once

#include <optional>

#include "run/guest_script.h"

namespace vprov::run {

// Takes apart what guest/run_script.sh sends. Throws an Error if it is malformed or past the limits.
class ResultReader {
 public:
  static constexpr std::size_t most_outputs = 1000;
  static constexpr std::size_t most_bytes = 256 << 20;  // Of all outputs of one step.

  ResultReader(std::string marker, std::function<void(std::string_view)> print)
      : marker_(std::move(marker)), print_(std::move(print)) {}

  void take(Stream stream, std::string_view bytes);
  bool is_complete() const { return expected_ == Part::nothing && printing_ended_; }
  ScriptResult result() { return std::move(result_); }
  // Prints what was held back in case it was the marker.
  void give_up();

 private:
  enum class Part { marker, name, size, content, status, nothing };

  void take_printed(std::string_view bytes);
  void take_field(const std::string& field);
  static std::size_t number_in(std::string_view field);

  std::string marker_;
  std::function<void(std::string_view)> print_;
  std::string held_;
  bool printing_ended_ = false;

  Part expected_ = Part::marker;
  std::string field_;
  std::string* content_ = nullptr;
  std::size_t missing_ = 0;
  std::size_t total_ = 0;
  ScriptResult result_;
};

}  // namespace vprov::run
