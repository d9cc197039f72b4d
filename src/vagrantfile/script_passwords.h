#pragma once

#include <string>
#include <string_view>

namespace vprov::ruby {

// Hides the passwords that shell code spells out in the usual ways, and leaves the rest readable.
std::string mask_script_passwords(std::string_view script);

}  // namespace vprov::ruby
