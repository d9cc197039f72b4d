#pragma once

#include "ui/interrupts.h"
#include "ui/line_printer.h"

namespace vprov::ui {

// For slow work outside any project. It prints to standard error, and stops on Ctrl-C.
// The printer is a base so that it exists before the task.
class ConsoleTask : private LinePrinter, public EventTask {
 public:
  explicit ConsoleTask(const Looks& looks)
      : LinePrinter(stderr, {.colour = looks.colour, .live = looks.live}),
        EventTask(*this, {}, interruption()) {}
};

}  // namespace vprov::ui
