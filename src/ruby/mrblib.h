#pragma once

#include <cstdint>

namespace vprov::ruby {

// The compiled `mrblib/<name>.rb`, or null. The build generates the definition.
const std::uint8_t* find_bytecode(const char* name);

}  // namespace vprov::ruby
