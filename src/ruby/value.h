#pragma once

#include <mruby.h>
#include <mruby/array.h>

#include <concepts>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace vprov::ruby {

// Thrown by C++ code, and raised in Ruby as the class of that name, such as "JSON::ParserError".
struct RubyError : std::runtime_error {
  RubyError(const char* ruby_class, const std::string& message)
      : std::runtime_error(message), ruby_class(ruby_class) {}
  const char* ruby_class;
};

// Converts between a C++ type and a Ruby value. `from` throws a RubyError; it never raises.
template <class T>
struct Convert;

template <class T>
T from_ruby(mrb_state* mrb, mrb_value value) {
  return Convert<T>::from(mrb, value);
}

template <class T>
mrb_value to_ruby(mrb_state* mrb, const T& value) {
  return Convert<T>::to(mrb, value);
}

[[noreturn]] void throw_wrong_type(mrb_state* mrb, mrb_value value, const char* expected);

template <>
struct Convert<mrb_value> {
  static mrb_value from(mrb_state*, mrb_value value) { return value; }
  static mrb_value to(mrb_state*, mrb_value value) { return value; }
};

template <>
struct Convert<bool> {
  static bool from(mrb_state*, mrb_value value) { return mrb_test(value); }
  static mrb_value to(mrb_state*, bool value) { return mrb_bool_value(value); }
};

template <std::integral T>
struct Convert<T> {
  static T from(mrb_state* mrb, mrb_value value) {
    if (!mrb_integer_p(value)) throw_wrong_type(mrb, value, "Integer");
    if (!std::in_range<T>(mrb_integer(value))) throw RubyError("RangeError", "integer out of range");
    return static_cast<T>(mrb_integer(value));
  }
  static mrb_value to(mrb_state* mrb, T value) { return mrb_int_value(mrb, static_cast<mrb_int>(value)); }
};

template <>
struct Convert<double> {
  static double from(mrb_state* mrb, mrb_value value);
  static mrb_value to(mrb_state* mrb, double value);
};

// The view is of Ruby's own bytes, and has no final NUL.
template <>
struct Convert<std::string_view> {
  static std::string_view from(mrb_state* mrb, mrb_value value);
  static mrb_value to(mrb_state* mrb, std::string_view text);
};

template <>
struct Convert<std::string> {
  static std::string from(mrb_state* mrb, mrb_value value) {
    return std::string(from_ruby<std::string_view>(mrb, value));
  }
  static mrb_value to(mrb_state* mrb, std::string_view text) { return to_ruby(mrb, text); }
};

template <class T>
struct Convert<std::optional<T>> {
  static std::optional<T> from(mrb_state* mrb, mrb_value value) {
    if (mrb_nil_p(value)) return std::nullopt;
    return from_ruby<T>(mrb, value);
  }
  static mrb_value to(mrb_state* mrb, const std::optional<T>& value) {
    return value ? to_ruby(mrb, *value) : mrb_nil_value();
  }
};

template <class T>
struct Convert<std::vector<T>> {
  static std::vector<T> from(mrb_state* mrb, mrb_value array) {
    if (!mrb_array_p(array)) throw_wrong_type(mrb, array, "Array");
    std::vector<T> items;
    items.reserve(RARRAY_LEN(array));
    for (mrb_int i = 0; i < RARRAY_LEN(array); ++i) {
      items.push_back(from_ruby<T>(mrb, mrb_ary_entry(array, i)));
    }
    return items;
  }
  static mrb_value to(mrb_state* mrb, const std::vector<T>& items) {
    const mrb_value array = mrb_ary_new_capa(mrb, static_cast<mrb_int>(items.size()));
    const int arena = mrb_gc_arena_save(mrb);
    for (const auto& item : items) {
      mrb_ary_push(mrb, array, to_ruby<T>(mrb, item));
      mrb_gc_arena_restore(mrb, arena);
    }
    return array;
  }
};

template <class First, class Second>
struct Convert<std::pair<First, Second>> {
  static std::pair<First, Second> from(mrb_state* mrb, mrb_value array) {
    if (!mrb_array_p(array)) throw_wrong_type(mrb, array, "Array");
    return {from_ruby<First>(mrb, mrb_ary_entry(array, 0)), from_ruby<Second>(mrb, mrb_ary_entry(array, 1))};
  }
  static mrb_value to(mrb_state* mrb, const std::pair<First, Second>& pair) {
    return mrb_assoc_new(mrb, to_ruby(mrb, pair.first), to_ruby(mrb, pair.second));
  }
};

template <class... Items>
struct Convert<std::tuple<Items...>> {
  static mrb_value to(mrb_state* mrb, const std::tuple<Items...>& tuple) {
    const mrb_value array = mrb_ary_new_capa(mrb, sizeof...(Items));
    std::apply([&](const auto&... items) { (mrb_ary_push(mrb, array, to_ruby(mrb, items)), ...); }, tuple);
    return array;
  }
};

}  // namespace vprov::ruby
