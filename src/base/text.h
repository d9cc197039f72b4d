#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vprov {

// One word that a POSIX shell reads back as exactly `text`.
std::string shell_quote(std::string_view text);
std::string shell_join(const std::vector<std::string>& words);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");
// As join(), but a long list ends in "and 70 more".
std::string first_few(std::vector<std::string> names);
std::vector<std::string> split(std::string_view text, char separator);
std::string_view trim(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);
std::string lower_case(std::string_view text);
std::string_view without_byte_order_mark(std::string_view text);

// "1 step", "2 steps"
std::string counted(std::size_t count, std::string_view noun);

// "Did you mean 'x'?" if one of `known` is close to `word`, and `otherwise` if none is.
std::string suggest(std::string_view word, const std::vector<std::string>& known, std::string otherwise = {});

// `name` as a single file name: bytes outside [A-Za-z0-9_.-], and a leading dot, become %XX.
std::string file_name_for(std::string_view name);

}  // namespace vprov
