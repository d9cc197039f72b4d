#pragma once

#include <set>
#include <string>
#include <string_view>

namespace vprov {

// What stands for `secret` in a URL, and in base64, whether it was encoded alone or inside a longer text, as
// in a Basic login. Nothing for one so short that these would turn up by chance, or for one over 64 KiB.
std::set<std::string> encoded_forms(std::string_view secret);

}  // namespace vprov
