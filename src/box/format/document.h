#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <string_view>

#include "base/files.h"

// Reading what strangers wrote: catalogs, and the descriptions inside a box.
namespace vprov::box {

inline constexpr std::size_t largest_catalog = std::size_t{8} << 20;
inline constexpr std::size_t largest_description = std::size_t{1} << 20;

// Unordered, because the ordered kind takes quadratic time over an object with many keys.
using Document = nlohmann::json;

// Each of these throws an Error that calls the text `title`.
void check_size(std::uint64_t size, std::size_t limit, std::string_view title);
std::string read_limited(const fs::path& file, std::size_t limit, std::string_view title);
Document parse_document(std::string_view text, std::string_view title);  // It must be an object.

// A string or number as printable text. Empty if there is no such member.
std::string text_in(const Document& object, const char* key);
// An empty array if there is no such member.
const Document& list_in(const Document& object, const char* key);

// `text` with a question mark for each control character, so that it cannot steer a terminal.
std::string printable(std::string_view text);

// Up to `count` bytes from `offset`: fewer if the file ends before.
std::string read_at(const Fd& file, std::uint64_t offset, std::size_t count);
// Enough of a file to tell what kind it is.
inline constexpr std::size_t head_size = 512;
std::string head_of(const fs::path& file);

}  // namespace vprov::box
