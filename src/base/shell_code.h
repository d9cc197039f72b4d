#pragma once

#include <string>
#include <string_view>

namespace vprov {

// A shell command that prints `bytes`, whatever they are. It needs no program in the guest.
std::string print_code(std::string_view bytes);

// Shell code that writes `bytes` to the file `target`, a shell word. It ends with `&&`, to be chained.
std::string write_file_code(std::string_view target, std::string_view bytes);

// One compound command, so that none of the chain `code` runs if it arrives cut short.
std::string all_or_nothing(std::string_view code);

}  // namespace vprov
