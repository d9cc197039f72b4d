#pragma once

#include <istream>
#include <string>
#include <utility>

namespace vprov {

// A command's input that may pause, or never end: `head`, and then whatever arrives at `fd`.
// It works as any stream does, but a reader that must not block asks behind() and polls fd().
class LiveInput : public std::streambuf {
 public:
  LiveInput(std::string head, int fd) : head_(std::move(head)), fd_(fd) {}
  static LiveInput* behind(std::istream* input);

  int fd() const { return fd_; }
  std::string take_head() { return std::exchange(head_, {}); }
  // Empty at the end.
  std::string read_some() const;

 private:
  int_type underflow() override;

  std::string head_;
  std::string piece_;
  int fd_;
};

}  // namespace vprov
