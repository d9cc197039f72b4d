#pragma once

#include "ui/interrupts.h"
#include "ui/line_printer.h"

namespace vprov::ui {

// For slow work outside any machine. It prints to standard error, and stops on Ctrl-C.
class ConsoleTask : public EventTask {
 public:
  ConsoleTask() : EventTask(printer(), {}, interruption()) {}

 private:
  static LinePrinter& printer() {
    static LinePrinter shared(stderr);
    return shared;
  }
};

}  // namespace vprov::ui
