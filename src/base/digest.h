#pragma once

#include <string>
#include <string_view>

#include "base/files.h"

namespace vprov {

// Lower-case hex digests. `algorithm` is OpenSSL's name for one: "md5", "sha1", "sha256"...
std::string hex_digest(std::string_view bytes, const char* algorithm = "sha256");
std::string hex_digest_of_file(const fs::path& path, const char* algorithm = "sha256");

// Twice as many hex digits as `bytes`, unpredictable.
std::string random_hex(std::size_t bytes);

}  // namespace vprov
