#pragma once

#include <string>
#include <string_view>

namespace vprov::run {

// Shell code that writes `bytes` to the file `target`, a shell word. It needs no program in the guest.
// Like all pieces of such code, it ends with `&&`.
std::string write_file_code(std::string_view target, std::string_view bytes);

// One compound command, so that none of `code` runs if it arrives cut short. It stops at the first failure.
std::string all_or_nothing(std::string_view code);

}  // namespace vprov::run
