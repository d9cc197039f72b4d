#pragma once

#include <stop_token>

namespace vprov::ui {

// From the first call on, Ctrl-C, SIGTERM and SIGHUP fire this token, and a second one ends the program.
std::stop_token interruption();

}  // namespace vprov::ui
