#pragma once

#include <string>
#include <string_view>

namespace vprov {

std::string to_base64(std::string_view bytes);
// Line breaks are skipped. Empty if it is not base64.
std::string from_base64(std::string code);

}  // namespace vprov
