#pragma once

#include "base/json.h"
#include "ruby/value.h"

namespace vprov::ruby {

// Plain data only: nil, booleans, numbers, strings, arrays and hashes. Symbols become strings.
template <>
struct Convert<Json> {
  static Json from(mrb_state* mrb, mrb_value value);
  static mrb_value to(mrb_state* mrb, const Json& value);
};

}  // namespace vprov::ruby
