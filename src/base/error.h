#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace vprov {

// A place in a user's file. Empty when something has none.
struct Location {
  std::string file;  // Relative to the project, if inside it.
  int line = 0;

  static Location parse(std::string_view text);  // The reverse of str().
  std::string str() const;                       // "Vagrantfile:12"
  bool operator==(const Location&) const = default;
};

// What failed, where, and what to do next.
struct Problem {
  std::string what;
  Location where;
  std::string hint;

  std::string str() const;
  bool operator==(const Problem&) const = default;
};

// A failure that is worded for the user. The command ends with status 1.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string what, std::string hint = {});
  Error(Location where, std::string what, std::string hint = {});
  explicit Error(std::vector<Problem> problems);

  const std::vector<Problem>& problems() const { return problems_; }

 private:
  std::vector<Problem> problems_;
};

// Thrown by work that gives up because its stop token fired.
struct Cancelled : std::runtime_error {
  Cancelled() : std::runtime_error("interrupted") {}
};

// Throws "<action>: <the text of errno>".
[[noreturn]] void throw_errno(const std::string& action);

// Gathers everything wrong with a file, so that the user sees it all at once.
// A line that many machines share is reported once.
class Findings {
 public:
  void error(Problem problem);
  void error(const Error& error);
  // Something that works differently from what the file says, or has no effect.
  void notice(Problem problem);

  // Runs `check`, and notes the Error that it throws.
  void attempt(auto&& check) {
    try {
      check();
    } catch (const Error& failure) {
      error(failure);
    }
  }

  void throw_errors() const;
  const std::vector<Problem>& errors() const { return errors_; }
  const std::vector<Problem>& notices() const { return notices_; }

 private:
  std::vector<Problem> errors_;
  std::vector<Problem> notices_;
};

}  // namespace vprov
