#pragma once

#include <string>
#include <string_view>

namespace vprov {

// The script for code that is sent as the input, where no list of processes shows it. The code gets no input
// of its own, and must not use $$: a provider may run it in a subshell.
inline constexpr auto* run_input = R"sh(eval "$(cat)")sh";

// A shell command that prints `bytes`, whatever they are. It needs no program in the guest.
std::string print_code(std::string_view bytes);

// One compound command, so that none of the chain `code` runs if it arrives cut short.
std::string all_or_nothing(std::string_view code);

}  // namespace vprov
