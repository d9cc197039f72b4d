#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vprov {

// Shell code that runs the static program on its input with `arguments`, which are plain words, and leaves
// no file. Without any, they are a line before the program. With a `size`, the rest of the input is the
// program's own, and must wait until that has spoken.
// In a guest of another architecture than this computer's, it says "exec format error".
std::string helper_runner(const std::string& arguments, std::optional<std::uintmax_t> size = {});

}  // namespace vprov
