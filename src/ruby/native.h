#pragma once

#include <cerrno>
#include <span>
#include <type_traits>

#include "ruby/value.h"

namespace vprov::ruby {

// Raised in Ruby as the Errno class. `subject` is what the call was about, such as a path.
struct SystemError : std::runtime_error {
  explicit SystemError(const std::string& subject, int number = errno)
      : std::runtime_error(subject), number(number) {}
  int number;
};

using Arguments = std::span<const mrb_value>;
using NativeBody = mrb_value (*)(mrb_state*, Arguments);

// Runs `body` on the current call's arguments. mruby raises by longjmp, which skips destructors,
// so what `body` throws is raised only once its frame and the C++ exception are gone.
mrb_value run_native(mrb_state* mrb, NativeBody body, std::size_t argument_count);

// Turns ordinary C++ functions into methods of `Vprov::Native`. Parameters and results are whatever Convert
// knows. A function that needs the interpreter takes `mrb_state*` first, and must call nothing that raises.
class Natives {
 public:
  explicit Natives(mrb_state* mrb);

  template <auto Function>
  void define(const char* name) {
    add(name, [](mrb_state* mrb, mrb_value) { return dispatch<Function>(mrb, Function); });
  }

  // A method written against mruby's own interface. It may raise, and so must own no C++ object.
  void add(const char* name, mrb_func_t method);

  mrb_state* mrb() const { return mrb_; }

 private:
  template <auto Function, class Result, class... Parameters>
  static mrb_value dispatch(mrb_state* mrb, Result (*)(Parameters...)) {
    const NativeBody body = [](mrb_state* state, Arguments arguments) {
      return apply<Parameters...>(state, Function, arguments);
    };
    return run_native(mrb, body, (0U + ... + !std::is_same_v<Parameters, mrb_state*>));
  }

  template <class Parameter>
  static Parameter take(mrb_state* mrb, Arguments::iterator& next) {
    if constexpr (std::is_same_v<Parameter, mrb_state*>) {
      return mrb;
    } else {
      return from_ruby<Parameter>(mrb, *next++);
    }
  }

  template <class... Parameters>
  static mrb_value apply(mrb_state* mrb, auto function, Arguments arguments) {
    [[maybe_unused]] auto next = arguments.begin();
    // Braces evaluate from left to right.
    std::tuple<std::decay_t<Parameters>...> values{take<std::decay_t<Parameters>>(mrb, next)...};
    if constexpr (std::is_void_v<std::invoke_result_t<decltype(function), Parameters...>>) {
      std::apply(function, std::move(values));
      return mrb_nil_value();
    } else {
      return to_ruby(mrb, std::apply(function, std::move(values)));
    }
  }

  mrb_state* mrb_;
  RClass* module_;
};

}  // namespace vprov::ruby
