#include "ruby/value.h"

#include <mruby/string.h>

namespace vprov::ruby {

void throw_wrong_type(mrb_state* mrb, mrb_value value, const char* expected) {
  const std::string actual = mrb_nil_p(value) ? "nil" : mrb_obj_classname(mrb, value);
  throw RubyError("TypeError", "no implicit conversion of " + actual + " into " + expected);
}

double Convert<double>::from(mrb_state* mrb, mrb_value value) {
  if (mrb_integer_p(value)) return static_cast<double>(mrb_integer(value));
  if (!mrb_float_p(value)) throw_wrong_type(mrb, value, "Float");
  return mrb_float(value);
}

mrb_value Convert<double>::to(mrb_state* mrb, double value) {
  return mrb_float_value(mrb, value);
}

std::string_view Convert<std::string_view>::from(mrb_state* mrb, mrb_value value) {
  if (!mrb_string_p(value)) throw_wrong_type(mrb, value, "String");
  return {RSTRING_PTR(value), static_cast<std::size_t>(RSTRING_LEN(value))};
}

mrb_value Convert<std::string_view>::to(mrb_state* mrb, std::string_view text) {
  return mrb_str_new(mrb, text.data(), static_cast<mrb_int>(text.size()));
}

}  // namespace vprov::ruby
