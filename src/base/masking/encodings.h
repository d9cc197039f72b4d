#pragma once

#include <set>
#include <string>
#include <string_view>

namespace vprov {

// Of base64 that is wrapped. One line is enough to find a secret, and keys share their first and last.
enum class WrappedLines { all, middle };

// What stands for `secret` in a URL, in JSON, in a shell's word and in base64, there also inside a longer
// text such as a Basic login. Nothing for one over 64 KiB, or so short that these would turn up by chance.
std::set<std::string> encoded_forms(std::string_view secret, WrappedLines lines);

}  // namespace vprov
