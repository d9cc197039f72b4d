#pragma once

#include <fmt/core.h>

#include <string_view>

namespace vprov {

// The log behind --debug, on standard error. Never give it a script, a guest's output or a value.
void enable_debug_log();
bool debug_log_enabled();
void write_debug_log(std::string_view message);

template <typename... Values>
void debug(fmt::format_string<Values...> format, Values&&... values) {
  if (debug_log_enabled()) write_debug_log(fmt::format(format, std::forward<Values>(values)...));
}

}  // namespace vprov
