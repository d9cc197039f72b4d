#pragma once

#include <functional>
#include <iosfwd>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.h"

namespace vprov {

enum class Stream { out, err };

// Receives output as it comes, in pieces that may end anywhere.
using OutputSink = std::function<void(Stream, std::string_view)>;

// Where a command's bytes come from and go to, on the host or in a guest.
struct Streams {
  std::istream* input = nullptr;  // Null: no input.
  OutputSink output;              // Null: dropped.
  std::stop_token stop;           // When it fires, the call throws Cancelled.
};

// A program on the host. No shell reads `argv`.
struct Program {
  std::vector<std::string> argv;
  std::map<std::string, std::string> env;  // On top of vprov's own.
  fs::path folder;                         // Empty: vprov's own.
};

struct Captured {
  int status = 0;
  std::string out;
  std::string err;

  OutputSink sink() {
    return [this](Stream stream, std::string_view bytes) { (stream == Stream::out ? out : err) += bytes; };
  }
};

// Runs `program` in a session of its own and returns its exit status, or 128 plus the signal.
// It returns when the program ends, even if a child keeps the pipes. Cancelling ends the whole group.
int run_program(const Program& program, const Streams& streams);
Captured capture(const Program& program, const std::string& input = {}, const std::stop_token& stop = {});

// Runs `program` on the user's own terminal or pipes.
int run_attached(const Program& program);

}  // namespace vprov
