#pragma once

#include <string>
#include <string_view>

// The %XX of URLs.
namespace vprov {

// Letters, digits and the bytes of `kept` stay as they are.
std::string percent_encoded(std::string_view text, std::string_view kept = "-._~");
// A % without two hex digits stays as it is.
std::string percent_decoded(std::string_view text);

}  // namespace vprov
