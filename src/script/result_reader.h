#pragma once

#include "base/streams/mark_finder.h"
#include "script/guest_script.h"

namespace vprov {

// Takes apart what run_script.sh sends. Throws an Error if it is malformed or past the limits.
class ResultReader {
 public:
  static constexpr std::size_t most_outputs = 1000;
  static constexpr std::size_t most_bytes = 256 << 20;  // Of all outputs of one step.

  // What is printed ends with `marker` and a NUL byte. The marker alone is part of $VPROV_OUT.
  ResultReader(const std::string& marker, const OutputSink& print, fs::path spool_folder = {})
      : out_(marker + '\0', Stream::out, print),
        err_(marker + '\0', Stream::err, print),
        spool_(std::move(spool_folder)) {}

  void take(Stream stream, std::string_view bytes);
  bool is_complete() const { return expected_ == Part::nothing && err_.found(); }
  ScriptResult result() { return std::move(result_); }
  // Prints what was held back in case it was the marker.
  void give_up();

 private:
  enum class Part { name, size, content, status, nothing };

  void take_result(std::string_view bytes);
  void take_field(const std::string& field);
  static std::size_t number_in(std::string_view field);

  MarkFinder out_;
  MarkFinder err_;
  Content::Spool spool_;

  Part expected_ = Part::name;
  std::string field_;
  Files::iterator output_;
  std::size_t missing_ = 0;
  std::size_t total_ = 0;
  ScriptResult result_;
};

}  // namespace vprov
