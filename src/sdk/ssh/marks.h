#pragma once

#include <string>

#include "base/process.h"
#include "base/streams/mark_finder.h"

namespace vprov::ssh {

// Takes the marks of marked.sh out of a command's output, and with them all that came before the script:
// the messages of ssh and sudo, and whatever the user's shell prints when it starts.
class MarkFilter {
 public:
  MarkFilter(const std::string& token, const OutputSink& sink);
  MarkFilter(const MarkFilter&) = delete;
  MarkFilter& operator=(const MarkFilter&) = delete;

  void take(Stream stream, std::string_view bytes);
  void finish() { err_end_.give_up(); }

  bool script_started() const { return out_start_.found() || err_start_.found(); }
  bool script_returned_255() const { return err_end_.found(); }
  // What was said in place of a script that never started.
  std::string preamble() const;

 private:
  OutputSink keep_preamble();

  OutputSink sink_;
  Captured preamble_;
  MarkFinder out_start_;
  MarkFinder err_start_;
  MarkFinder err_end_;
};

}  // namespace vprov::ssh
